"""Draws the question: the matrix and the options."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Colour, Point, Style
from zebra_cot.builders.games.rpm.attributes import Panel
from zebra_cot.builders.games.rpm.figures import OUTLINE, Layout
from zebra_cot.builders.task import OPTION_LETTERS

# The options are as large as the matrix's panels, so that sizes can be compared.
SIDE, PITCH = 148, 155


@dataclass(frozen=True)
class MatrixPainter:
    layout: Layout
    style: Style

    def matrix(self, panels: Sequence[Panel]) -> Image:
        """Eight panels and a question mark."""
        canvas = self._canvas("Matrix")
        for index in range(9):
            centre = _centre(index)
            card(canvas, centre, SIDE)
            if index < len(panels):
                self.layout(canvas, panels[index], centre, SIDE)
            else:
                canvas.text(centre, "?", 64, OUTLINE, bold=True)
        return canvas.image

    def options(self, panels: Sequence[Panel]) -> Image:
        canvas = self._canvas("Options")
        for index, panel in enumerate(panels):
            x, y = _centre(index)
            # Each letter is on a tab to the left of its panel.
            x += (index % 3 - 1) * 14 + 9
            card(canvas, (x, y), SIDE)
            self.layout(canvas, panel, (x, y), SIDE)
            left, top, letter = x - SIDE / 2, y - SIDE / 2, OPTION_LETTERS[index]
            canvas.rectangle((left - 17, top, left + 6, top + 20), COLOURS["blue"])
            canvas.text((left - 5, top + 10), letter, 16, COLOURS["white"], bold=True)
        return canvas.image

    def _canvas(self, caption: str) -> Canvas:
        canvas = Canvas(self.style)
        canvas.caption(caption)
        return canvas


def card(canvas: Canvas, centre: Point, side: float, tint: Colour | None = None) -> None:
    """Unless tinted, it is white in every theme, since shades are judged against it."""
    x, y = centre
    box = x - side / 2, y - side / 2, x + side / 2, y + side / 2
    canvas.rectangle(box, tint or COLOURS["white"], canvas.style.theme.line, 1)


def _centre(index: int) -> Point:
    return 256 + (index % 3 - 1) * PITCH, 273 + (index // 3 - 1) * PITCH
