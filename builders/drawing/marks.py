"""The marks of a `Scene2D`, and how each kind is painted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from PIL import ImageDraw

from zebra_cot.builders.drawing.canvas import Box, Canvas, Point
from zebra_cot.builders.drawing.colours import INK, Colour
from zebra_cot.builders.drawing.labels import Candidate
from zebra_cot.builders.drawing.plane import WHOLE, arc, around, points_along, union, unit


class View:
    """A canvas that shows one square `window` of a scene."""

    def __init__(self, canvas: Canvas, window: Box = WHOLE, *, is_whole: bool = False) -> None:
        """With `is_whole`, the window holds every mark, so their bounds need not be computed."""
        self.canvas, self.window = canvas, window
        self.is_whole = is_whole or window == WHOLE
        self.zoom = WHOLE[2] / (window[2] - window[0])

    def point(self, at: complex) -> Point:
        return (at.real - self.window[0]) * self.zoom, (at.imag - self.window[1]) * self.zoom

    def box(self, box: Box) -> Box:
        return (*self.point(complex(*box[:2])), *self.point(complex(*box[2:])))

    def paint(self, marks: Iterable["Mark"]) -> None:
        for mark in marks:
            if self.is_whole or self._overlaps(*mark.bounds):
                mark.paint(self)

    def _overlaps(self, left: float, top: float, right: float, bottom: float) -> bool:
        window = self.window
        return left < window[2] and right > window[0] and top < window[3] and bottom > window[1]


@dataclass(eq=False)
class Mark:
    """A shape or a text. `paint` lists the kinds: override it for another.

    `width` is a line's width, a circle's diameter or a font size. `colour` may be a name.
    """

    kind: str
    points: Sequence[complex]
    colour: Colour | str = INK
    width: float = 2
    # These are as in `Canvas.arrow` and `Canvas.text`.
    head: float = 0
    text: str = ""
    anchor: str = "mm"
    bold: bool = False
    # A label is a text with no point. `LabelPlacer` chooses among these, in order of preference.
    candidates: Sequence[Candidate] = ()
    # A label with little choice, such as that of an angle, is placed before the others.
    urgent: bool = False
    # The first and last frames that show the mark.
    first: int = 0
    last: float = math.inf

    def shown_in(self, frame: int) -> bool:
        return self.first <= frame <= self.last

    def paint(self, view: View) -> None:
        canvas, width = view.canvas, self.width * view.zoom
        at, colour = [*map(view.point, self.points)], canvas.style.theme.colour(self.colour)
        match self.kind:
            case "line" | "dashes" | "hatching":
                for stroke in self._strokes():
                    canvas.line([*map(view.point, stroke)], colour, width)
            case "arrow":
                if len(at) > 2:
                    canvas.line(at[:-1], colour, width)
                canvas.arrow(at[-2], at[-1], colour, width, self.head * view.zoom)
            case "shading":
                # So faint a tint needs no anti-aliasing, which is slow over a large area.
                pixels = [(x * canvas.style.scale, y * canvas.style.scale) for x, y in at]
                ImageDraw.Draw(canvas.image, "RGBA").polygon(pixels, (*colour, 46))
            case "circle":
                canvas.circle(at[0], width / 2, colour)
            case "ring":
                canvas.circle(at[0], width / 2, outline=colour, width=2 * view.zoom)
            case "rectangle":
                canvas.rectangle((*at[0], *at[1]), colour)
            case "border":
                canvas.rectangle((*at[0], *at[1]), outline=colour, width=width)
            case "text":
                # Text that a zoom may cut through is not recorded for `label_boxes`.
                is_whole = view.is_whole or union([view.window, self.bounds]) == view.window
                write = canvas.text if is_whole else canvas.glyph
                write(at[0], self.text, width, colour, anchor=self.anchor, bold=self.bold)
            case _:
                raise ValueError(f"There is no mark of kind {self.kind!r}.")

    @cached_property
    def bounds(self) -> Box:
        """An overestimate, used to skip the marks outside a window."""
        if self.kind != "text":
            return union([around((at.real, at.imag), self.width) for at in self.points])
        width = self.width * (0.5 + len(self.text) * (0.72 if self.bold else 0.62))
        left = self.points[0].real - width * "lmr".index(self.anchor[0]) / 2
        top = self.points[0].imag - 0.7 * self.width * "tmb".index(self.anchor[1])
        return left, top, left + width, top + 1.4 * self.width

    def obstacles(self) -> list[complex]:
        """The points that labels keep away from: those of lines, arrows and circles."""
        path = self.points
        if self.kind == "circle":
            return arc(path[0], path[0] + self.width / 2, 360)[::4]
        if self.kind == "hatching":
            return [point for stroke in self._strokes() for point in points_along(stroke)]
        if self.kind == "arrow":
            tip, way = path[-1], unit(path[-1] - path[-2])
            return points_along([*path, tip + way * (-11 + 6j), tip + way * (-11 - 6j), tip])
        return points_along(path) if self.kind in ("line", "dashes") else []

    def _strokes(self) -> Sequence[Sequence[complex]]:
        if self.kind == "line":
            return [self.points]
        points = points_along(self.points)
        if self.kind == "dashes":
            return [points[start : start + 4] for start in range(0, len(points) - 1, 5)]
        slant = unit(self.points[1] - self.points[0]) * (-5 + 7j)
        return [[point, point + slant] for point in points[2::5]]
