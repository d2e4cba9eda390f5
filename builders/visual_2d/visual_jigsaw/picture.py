"""Drawing a jigsaw on a canvas."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from zebra_cot.builders import State
from zebra_cot.builders.drawing import COLOURS, Canvas, Point, Style
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.builders.visual_2d.visual_jigsaw.holes import Outline
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import Pixels, Seam

# The top left corner of a whole picture, below the caption.
ORIGIN: Point = (40, 56)
DOTS_LEGEND = "Red dots will mark where the colours jump across a seam."
LETTERS = OPTION_LETTERS[:4]
Holes = list[tuple[State, Outline]]


def paste(
    canvas: Canvas, pixels: Pixels, at: Point, zoom: float = 1, mask: Image.Image | None = None
) -> None:
    scale = canvas.style.scale
    height, width = pixels.shape[:2]
    left, top = round(at[0] * scale), round(at[1] * scale)
    # Both ends are rounded, so that neighbours meet without a gap at any size.
    size = (
        round((at[0] + width * zoom) * scale) - left,
        round((at[1] + height * zoom) * scale) - top,
    )
    image = Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)
    canvas.image.paste(image, (left, top), mask and mask.resize(size))


def captioned(pixels: Pixels, caption: str, style: Style) -> Canvas:
    canvas = Canvas(style)
    canvas.caption(caption)
    paste(canvas, pixels, ORIGIN)
    return canvas


def badge(canvas: Canvas, at: Point, text: str) -> None:
    """A label on a white disc, legible on any picture."""
    canvas.circle(at, 13, COLOURS["white"], COLOURS["black"], 1.5)
    canvas.text(at, text, 16, COLOURS["black"], bold=True)


def mark_breaks(
    canvas: Canvas, seams: Iterable[Seam], origin: Point = ORIGIN, zoom: float = 1
) -> None:
    """Put dots on the broken segments of the seams that break."""
    for seam in seams:
        if seam.breaks:
            for x, y in seam.points[seam.broken].tolist():
                at = (origin[0] + x * zoom, origin[1] + y * zoom)
                canvas.circle(at, 1 + 2 * zoom, COLOURS["white"])
                canvas.circle(at, 0.3 + 1.8 * zoom, COLOURS["red"])


def number_holes(canvas: Canvas, state: State) -> None:
    if len(state["holes"]) > 1:
        for number, hole in enumerate(state["holes"], 1):
            x, y = (a + b + state["size"] / 2 for a, b in zip(ORIGIN, hole["at"], strict=True))
            badge(canvas, (x, y), str(number))


def holed_picture(picture: Pixels, state: State, holes: Holes, style: Style) -> bytes:
    holed = Image.fromarray(picture)
    for hole, outline in holes:
        # The line shows the hole even where the picture has the paper's colour.
        within = ImageOps.expand(outline.mask, 1).filter(ImageFilter.MinFilter(3))
        x, y = hole["at"]
        holed.paste(style.theme.ink, (x, y), outline.mask)
        holed.paste(style.theme.paper, (x - 1, y - 1), within)
    canvas = captioned(np.asarray(holed), "The picture", style)
    number_holes(canvas, state)
    return encode_jpeg(canvas.image)


def option_sheet(picture: Pixels, holes: Holes, style: Style) -> bytes:
    """One row for each option, at the picture's own scale."""
    canvas = Canvas(style)
    size = holes[0][1].mask.width
    pitch = size + 20
    left = 286 - len(holes) * pitch // 2
    if len(holes) == 1:
        canvas.caption("The options")
    else:
        for column in range(len(holes)):
            canvas.text((left + column * pitch + size / 2, 21), f"Hole {column + 1}", 17, bold=True)
    for option, letter in enumerate(LETTERS):
        middle = 99 + 117 * option
        canvas.rectangle((16, middle - 59, 496, middle - 58), style.theme.line)
        canvas.text((left - 30, middle), letter, 26, bold=True)
        for column, (hole, outline) in enumerate(holes):
            at = (left + column * pitch, middle - size // 2)
            around = ImageOps.expand(outline.mask, 1).filter(ImageFilter.MaxFilter(3))
            ink = np.full((size + 2, size + 2, 3), style.theme.ink, np.uint8)
            paste(canvas, ink, (at[0] - 1, at[1] - 1), mask=around)
            paste(canvas, outline.cut(picture, hole["pieces"][option]), at, mask=outline.mask)
    return encode_jpeg(canvas.image)
