"""Loading a bank item's pictures, which its text or its picture columns refer to."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from zebra_cot.builders.refine.structure.bank_cells import MAX_PICTURES, PICTURE_SUFFIX, split_list
from zebra_cot.clients.prompts import EncodedPart, texts
from zebra_cot.io.files import path_inside, read_file
from zebra_cot.io.images import decode_image, encode_png, rejecting_bad_images, to_rgb
from zebra_cot.io.rejects import UnusableError

_INLINE = re.compile(
    r"""!\[[^\]\n]{0,500}\]\( ?<?([^()<>"\n]{1,500}?)>?(?: "[^"\n]{0,500}")? ?\)"""
    r"""|<img\b[^<>]{0,500}?\ssrc=["']([^"'<>]{1,500})["'][^<>]{0,500}>"""
    r"""|\\includegraphics(?:\[[^\]]{0,200}\])?\{([^{}]{1,500})\}""",
    re.I,
)
ANY_PICTURE = re.compile(r"!\[[^\]\n]{0,500}\]\(|<img\b|\\includegraphics", re.I)
# Placeholders for "no picture".
_NOTHING = ("-", "n/a", "na", "nan", "none", "null")


class PictureLoader:
    """Paths start at the bank's folder, `root`, and may not leave it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._cache: dict[str, bytes] = {}

    def read(self, text: str, cells: Sequence[str]) -> tuple[list[EncodedPart], list[bytes]]:
        """The text split at its inline pictures, and the further pictures that `cells` name."""
        pieces: list[EncodedPart] = []
        start = 0
        for match in _INLINE.finditer(text):
            name = next(filter(None, match.groups())).strip()
            pieces += [text[start : match.start()].strip(), self._picture(unquote(name))]
            start = match.end()
        pieces.append(text[start:].strip())
        if odd := ANY_PICTURE.search(text_in(pieces)):
            raise UnusableError("picture in the text cannot be read", f"fix the {odd[0]!r:.60}")
        inline = [
            piece
            for index, piece in enumerate(pieces)
            if piece and (isinstance(piece, str) or piece not in pieces[:index])
        ]
        listed = [self._picture(path) for cell in cells for path in _paths(cell) if path]
        return inline, [data for data in dict.fromkeys(listed) if data not in inline]

    def _picture(self, name: str) -> bytes:
        if name not in self._cache:
            if len(self._cache) == MAX_PICTURES:
                raise UnusableError(f"has over {MAX_PICTURES} pictures")
            self._cache[name] = self._load(name)
        return self._cache[name]

    def _load(self, name: str) -> bytes:
        if re.match(r"https?://|data:", name, re.I):
            raise UnusableError("picture is not a file", f"save {name!r:.80} beside the bank")
        data = read_file(path_inside(self._root, name))
        with rejecting_bad_images(name[:200]):
            image = decode_image(data)
        # Figures are often black on transparent, which a plain RGB conversion turns all black.
        is_plain = image.format in ("PNG", "JPEG") and image.mode in ("RGB", "L")
        return data if is_plain and not image.has_transparency_data else encode_png(to_rgb(image))


def text_in(pieces: Sequence[EncodedPart]) -> str:
    return "\n".join(texts(pieces))


def _paths(cell: str) -> list[str]:
    if cell.lower() in _NOTHING:
        return []
    if cell.startswith("["):
        return split_list(cell, "\n")
    # A file's name may hold commas and spaces, so only its suffix ends it.
    ended = re.sub(rf"({PICTURE_SUFFIX})[\s,;|]+", r"\1\n", cell, flags=re.I)
    return split_list(ended, "\n")
