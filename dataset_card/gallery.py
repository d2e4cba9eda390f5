"""A Markdown page with one small example of each task."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from zebra_cot.io.atomic import atomic_path, write_text
from zebra_cot.io.images import to_rgb
from zebra_cot.subdomains import BUILT_IN
from zebra_cot.trace import Part, Trace

THUMBNAIL = 208
GAP = 4
PER_LINE = 4


def contact_sheet(images: Sequence[Image.Image]) -> Image.Image:
    columns, lines = min(PER_LINE, len(images)), math.ceil(len(images) / PER_LINE)
    pitch = THUMBNAIL + GAP
    sheet = Image.new("RGB", (columns * pitch + GAP, lines * pitch + GAP), "lightgrey")
    for number, image in enumerate(images):
        small = ImageOps.pad(to_rgb(image), (THUMBNAIL,) * 2, Image.Resampling.LANCZOS, "white")
        line, column = divmod(number, PER_LINE)
        sheet.paste(small, (GAP + column * pitch, GAP + line * pitch))
    return sheet


def write_gallery(page: Path, examples: Iterable[tuple[Mapping[str, Any], str]]) -> None:
    """Write `page` from rows and their tasks' descriptions. Pictures go in a folder of its name."""
    lines = [
        "# Gallery",
        "One trace of each task, with its pictures reduced. `make gallery` writes this page.",
    ]
    config = None
    for row, description in examples:
        if row["config"] != config:
            config = row["config"]
            lines.append(f"## {BUILT_IN[config].title} (`{config}`)")
        trace, picture = Trace.from_row(row), f"{page.stem}/{row['task']}.webp"
        with atomic_path(page.parent / picture) as scratch:
            contact_sheet(trace.problem_images + trace.images).save(scratch, "WEBP", quality=75)
        lines += [
            f"### `{row['task']}`",
            description,
            f"![The pictures of the {row['task']} trace]({picture})",
            f"<details><summary>The trace ({row['difficulty']})</summary>",
            _paragraphs([*trace.question, *trace.response]),
            "</details>",
        ]
    write_text(page, "\n\n".join(lines) + "\n")


def _paragraphs(parts: Sequence[Part]) -> str:
    paragraphs, pictures = [], 0
    for part in parts:
        if isinstance(part, str):
            text = html.escape(part, quote=False).replace("\n", "<br>")
        else:
            pictures += 1
            text = f"<i>[picture {pictures}]</i>"
        paragraphs.append(f"<p>{text}</p>")
    return "\n".join(paragraphs)
