"""Draws the matrix, the options, and views that isolate one attribute."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Colour, Point, Style, mix
from zebra_cot.builders.games.rpm.attributes import Attribute, Panel, Value, slots
from zebra_cot.builders.games.rpm.figures import (
    OUTLINE,
    PIPS,
    SIZE_SCALES,
    Layout,
    figure,
    slot_centre,
)
from zebra_cot.builders.task import OPTION_LETTERS

# The options are as large as the matrix's panels, so that sizes can be compared.
SIDE, PITCH = 148, 155
VIEW_SIDE, VIEW_PITCH = 112, 118
STRIP_SIDE, STRIP_PITCH, STRIP_Y = 59, 63, 452


@dataclass(frozen=True)
class MatrixPainter:
    layout: Layout
    style: Style

    def matrix(self, panels: Sequence[Panel], caption: str) -> Image:
        """Eight panels and a question mark, or nine with the last one highlighted."""
        canvas = self._canvas(caption)
        for index in range(9):
            centre = _centre(index, PITCH, 273)
            _card(canvas, centre, SIDE, COLOURS["green"] if 8 == index < len(panels) else None)
            if index < len(panels):
                self.layout(canvas, panels[index], centre, SIDE)
            else:
                canvas.text(centre, "?", 64, OUTLINE, bold=True)
        return canvas.image

    def options(self, panels: Sequence[Panel]) -> Image:
        canvas = self._canvas("Options")
        for index, panel in enumerate(panels):
            x, y = _centre(index, PITCH, 273)
            # Each letter is on a tab to the left of its panel.
            x += (index % 3 - 1) * 14 + 9
            _card(canvas, (x, y), SIDE)
            self.layout(canvas, panel, (x, y), SIDE)
            left, top, letter = x - SIDE / 2, y - SIDE / 2, OPTION_LETTERS[index]
            canvas.rectangle((left - 17, top, left + 6, top + 20), COLOURS["blue"])
            canvas.text((left - 5, top + 10), letter, 16, COLOURS["white"], bold=True)
        return canvas.image

    def view(
        self,
        attribute: Attribute,
        values: Sequence[Value],
        offered: Sequence[Value],
        ruled_out: Collection[str],
        caption: str,
        verdicts: Mapping[int, bool],
    ) -> Image:
        """One attribute of every panel and option. `verdicts` puts a tick or cross by a row."""
        canvas = self._canvas(caption)
        for index in range(9):
            centre = _centre(index, VIEW_PITCH, 220)
            fits = verdicts.get(index // 3)
            _card(canvas, centre, VIEW_SIDE, None if fits is None else _ink(fits))
            if index < len(values):
                _symbol(canvas, attribute, values[index], centre, VIEW_SIDE, 15)
            else:
                canvas.text(centre, "?", 48, OUTLINE, bold=True)
        for row in range(3):
            y = _centre(3 * row, VIEW_PITCH, 220)[1]
            canvas.text((46, y), f"Row {row + 1}", 15)
            if row in verdicts:
                canvas.text((464, y), "✓" if verdicts[row] else "✗", 36, _ink(verdicts[row]))
        for index, (letter, value) in enumerate(zip(OPTION_LETTERS, offered, strict=True)):
            centre = (256 + (index - 3.5) * STRIP_PITCH, STRIP_Y)
            if letter in ruled_out:
                canvas.cross(centre, 11, COLOURS["red"], 3)
            else:
                _card(canvas, centre, STRIP_SIDE)
                _symbol(canvas, attribute, value, centre, STRIP_SIDE, 11)
            canvas.text((centre[0], STRIP_Y + 43), letter, 16, bold=True)
        canvas.text((256, STRIP_Y - 42), "Options", 14)
        return canvas.image

    def _canvas(self, caption: str) -> Canvas:
        canvas = Canvas(self.style)
        canvas.caption(caption)
        return canvas


def _centre(index: int, pitch: float, middle: float) -> Point:
    return 256 + (index % 3 - 1) * pitch, middle + (index // 3 - 1) * pitch


def _ink(fits: bool) -> Colour:
    return COLOURS["green" if fits else "red"]


def _card(canvas: Canvas, centre: Point, side: float, accent: Colour | None = None) -> None:
    """White in every theme, since shades are judged against it."""
    x, y = centre
    box = x - side / 2, y - side / 2, x + side / 2, y + side / 2
    canvas.rectangle(box, COLOURS["white"], accent or canvas.style.theme.line, 3 if accent else 1)


def _symbol(
    canvas: Canvas, attribute: Attribute, value: Value, centre: Point, side: float, font: float
) -> None:
    """Draw one value as an icon, with its name."""
    if attribute.kind == "places":
        for slot in range(9):
            (x, y), half = slot_centre(centre, side * 0.9, slot), side * 0.125
            fill = mix(COLOURS["white"], COLOURS["blue"], 1 if slot in slots(value) else 0.12)
            canvas.rectangle((x - half, y - half, x + half, y + half), fill)
        return
    middle, radius = (centre[0], centre[1] - side * 0.1), side * 0.31
    if attribute.kind == "count":
        for slot in PIPS[int(value)]:
            canvas.circle(slot_centre(middle, side * 0.66, slot), side * 0.07, COLOURS["blue"])
    elif attribute.kind == "shape":
        figure(canvas, middle, radius, value, "white")
    elif attribute.kind == "shade":
        figure(canvas, middle, radius, "square", value)
    else:
        canvas.circle(middle, radius * SIZE_SCALES[str(value)], outline=COLOURS["blue"], width=3)
    canvas.text((centre[0], centre[1] + side * 0.36), str(value), font, OUTLINE)
