"""Rendering Asymptote code with the system's `asy`, in safe mode and with resource limits."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from zebra_cot.errors import InputError
from zebra_cot.io.rejects import UnusableError

SECONDS = 60
# For each process: 2 GiB of memory, and files of 100,000 blocks, which is 50 MB or more.
LIMITS = 'ulimit -v 2097152; ulimit -f 100000; exec "$@"'
ASY = ("asy", "-safe", "-noglobalread", "-noglobalwrite", "-noV", "-render=0", "-f", "eps")
# Otherwise a label's \special could have dvips copy any file into the drawing.
DVIPS_RULES = "-dvipsOptions=-R2"
GHOSTSCRIPT = ("gs", "-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-dEPSCrop", "-sDEVICE=png16m")
SMOOTHING = ("-dTextAlphaBits=4", "-dGraphicsAlphaBits=4")
# Keeps TeX, which typesets the labels, from running programs or leaving the scratch folder.
TEX_RULES = {"shell_escape": "f", "openin_any": "p", "openout_any": "p"}
OUTPUT_SETTINGS = re.compile(r"\bsettings\.(?:render|prc|outformat|tex) *= *[\w\"]+ *;")
# `settings` chooses the programs that asy runs. `eval` and `output` could change it indirectly.
REFUSED = re.compile(r"\b(?:settings|_?eval|[xb]?output)\b")
STRING_OR_COMMENT = re.compile(
    r"""(["'])(?:\\.|(?!\1)[^\\])*+\1?|//[^\r\n]*|/\*.*?(?:\*/|\Z)""", re.S
)
# Safe mode still loads a module from anywhere, if its path is given as a string.
LOADING = re.compile(r"(?<![A-Za-z_])(?:include|import|access|from)\b[^;]*")
BOUNDING_BOX = re.compile(rb"%%BoundingBox: (-?\d{1,9}) (-?\d{1,9}) (-?\d{1,9}) (-?\d{1,9})")
# The share of the picture that the drawing fills.
FILL = 0.94


def require_asymptote() -> None:
    if missing := [name for name in ("asy", "latex", "gs") if not shutil.which(name)]:
        raise InputError(
            f"MATH's drawings need {', '.join(missing)} on the PATH. On Debian or Ubuntu, run "
            "`apt-get install --no-install-recommends asymptote`."
        )


def draw(code: str, side: int, seconds: float = SECONDS) -> Image.Image:
    """The drawing on a white square. Raises UnusableError if it cannot be made."""
    code = OUTPUT_SETTINGS.sub("", code)
    if refused := REFUSED.search(code):
        raise UnusableError("drawing is refused", f"it uses `{refused[0]}`")
    bare = STRING_OR_COMMENT.sub(lambda found: '"' if found[1] else " ", code)
    if any('"' in statement for statement in LOADING.findall(bare)):
        raise UnusableError("drawing is refused", "it loads a file by its path")
    with TemporaryDirectory(prefix="zebra-asy-") as name:
        folder = Path(name)
        shutil.copy(Path(__file__).with_name("olympiad.asy"), folder)
        (folder / "figure.asy").write_text(_prelude(code) + code, "utf-8", errors="replace")
        _run([*ASY, DVIPS_RULES, "figure.asy"], folder, seconds)
        dots_per_inch = 72 * FILL * side / _longer_side(folder / "figure.eps")
        output = (f"-r{dots_per_inch:.4f}", "-sOutputFile=figure.png", "figure.eps")
        _run([*GHOSTSCRIPT, *SMOOTHING, *output], folder, seconds)
        try:
            with Image.open(folder / "figure.png") as file:
                drawing = file.convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise UnusableError("drawing fails", "Ghostscript made no readable picture") from error
    if ImageOps.invert(drawing).getbbox() is None:
        raise UnusableError("drawing is empty")
    square = Image.new("RGB", (side, side), "white")
    square.paste(drawing, ((side - drawing.width) // 2, (side - drawing.height) // 2))
    return square


def _prelude(code: str) -> str:
    """The imports that the AoPS forum adds implicitly. On one line, to keep line numbers."""
    # `geometry` defines the same names as `olympiad`, so importing both is an error.
    helpers = "" if re.search(r"import +geometry", code) else "import olympiad; "
    size = "" if re.search(r"\b(?:unit)?size *\(", code) else "size(200); "
    packages = 'usepackage("amsmath"); usepackage("amssymb");'
    return f"import graph; import math; {helpers}{packages} {size}"


def _longer_side(eps: Path) -> int:
    if not eps.is_file():
        raise UnusableError("drawing is empty")
    with eps.open("rb") as file:
        box = BOUNDING_BOX.search(file.read(4096))
    left, bottom, right, top = map(int, box.groups()) if box else (0, 0, 0, 0)
    if right <= left or top <= bottom:
        raise UnusableError("drawing is empty")
    return max(right - left, top - bottom)


def _run(command: list[str], folder: Path, seconds: float) -> None:
    # Even with -dSAFER, Ghostscript may read and write anywhere under TMPDIR.
    folders = {"HOME": str(folder), "TMPDIR": str(folder)}
    environment = {"PATH": os.environ.get("PATH", os.defpath), **folders, **TEX_RULES}
    with (folder / "messages").open("w+", encoding="utf-8", errors="replace") as messages:
        process = subprocess.Popen(
            ["sh", "-c", LIMITS, "sh", *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=messages,
            stderr=messages,
            start_new_session=True,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired as error:
            raise UnusableError("drawing takes too long", f"the limit is {seconds:g} s") from error
        finally:
            if process.returncode is None:
                # The whole process group, since asy starts TeX.
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if status:
            messages.seek(0)
            raise UnusableError("drawing fails", " ".join(messages.read(2000).split())[:300])
