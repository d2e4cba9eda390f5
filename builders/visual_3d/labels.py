"""Captions and number badges, with opaque backgrounds so that they are legible on any render."""

from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Box, Canvas, Point

BANNER_HEIGHT = 40
BANNER: Box = (0, 0, DESIGN_SIZE, BANNER_HEIGHT)
BADGE_RADIUS = 12


def banner(canvas: Canvas, text: str) -> Canvas:
    canvas.rectangle(BANNER, canvas.style.theme.paper)
    canvas.caption(text, shrink_to_fit=True)
    return canvas


def badge(canvas: Canvas, at: Point, text: str, scale: float = 1) -> None:
    canvas.circle(at, BADGE_RADIUS * scale, COLOURS["white"], COLOURS["black"], 1.5 * scale)
    canvas.text(at, text, 15 * scale, COLOURS["black"], bold=True)
