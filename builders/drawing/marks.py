"""The items of a `Scene2D`, and how each is painted. Subclass `Mark` for a new kind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zebra_cot.builders.drawing.canvas import Box, Canvas, Point
from zebra_cot.builders.drawing.colours import INK, Colour
from zebra_cot.builders.drawing.labels import Candidate
from zebra_cot.builders.drawing.plane import WHOLE, arc, around, points_along, union, unit
from zebra_cot.builders.drawing.style import DESIGN_SIZE


class View:
    """A canvas that shows one square `window` of a scene."""

    def __init__(self, canvas: Canvas, window: Box = WHOLE) -> None:
        self.canvas, self.window = canvas, window
        self.zoom = DESIGN_SIZE / (window[2] - window[0])

    def point(self, at: complex) -> Point:
        return (at.real - self.window[0]) * self.zoom, (at.imag - self.window[1]) * self.zoom

    def box(self, box: Box) -> Box:
        return (*self.point(complex(*box[:2])), *self.point(complex(*box[2:])))

    def overlaps(self, box: Box) -> bool:
        left, top, right, bottom = self.window
        return box[0] < right and box[2] > left and box[1] < bottom and box[3] > top


@dataclass(kw_only=True, eq=False)
class SceneItem:
    """Shown from frame `first` to frame `last`. A colour's name is resolved by `Theme.colour`."""

    colour: Colour | str = INK
    first: int = 0
    last: float = math.inf

    def shown_in(self, frame: int) -> bool:
        return self.first <= frame <= self.last


@dataclass(eq=False)
class Label(SceneItem):
    """Text that `LabelPlacer` positions. `candidates` are in order of preference."""

    text: str
    candidates: Sequence[Candidate]
    size: int = 17
    # `Scene2D.fitted` moves each anchor this many canvas units along its direction.
    inset: float = 0


@dataclass(eq=False)
class Mark(SceneItem):
    """Anything at a fixed position."""

    points: Sequence[complex]
    width: float = 2
    # `Scene2D.fitted` adds these to the point, in canvas units: a shape whose size is not scaled.
    offsets: Sequence[complex] = ()

    @cached_property
    def bounds(self) -> Box:
        """An overestimate, used to skip the marks outside a window."""
        return union([around((at.real, at.imag), self.width) for at in self.points])

    def obstacles(self) -> list[complex]:
        """The points that labels keep away from."""
        return []

    def paint(self, view: View, colour: Colour) -> None:
        raise NotImplementedError


class Line(Mark):
    def strokes(self) -> Sequence[Sequence[complex]]:
        return [self.points]

    def obstacles(self) -> list[complex]:
        return points_along(self.points)

    def paint(self, view: View, colour: Colour) -> None:
        for stroke in self.strokes():
            view.canvas.line([*map(view.point, stroke)], colour, self.width * view.zoom)


class Dashes(Line):
    def strokes(self) -> Sequence[Sequence[complex]]:
        points = points_along(self.points)
        return [points[start : start + 4] for start in range(0, len(points) - 1, 5)]


@dataclass(eq=False, kw_only=True)
class Arrow(Mark):
    """A polyline with a head on its last segment. `head` is as in `Canvas.arrow`."""

    head: float | None = None

    def obstacles(self) -> list[complex]:
        tip, way = self.points[-1], unit(self.points[-1] - self.points[-2])
        return points_along([*self.points, tip + way * (-11 + 6j), tip + way * (-11 - 6j), tip])

    def paint(self, view: View, colour: Colour) -> None:
        *shaft, tip = map(view.point, self.points)
        if shaft[1:]:
            view.canvas.line(shaft, colour, self.width * view.zoom)
        head = self.head and self.head * view.zoom
        view.canvas.arrow(shaft[-1], tip, colour, self.width * view.zoom, head)


class Shading(Mark):
    """A translucent polygon."""

    def paint(self, view: View, colour: Colour) -> None:
        view.canvas.polygon([*map(view.point, self.points)], colour, alpha=46)


@dataclass(eq=False, kw_only=True)
class Circle(Mark):
    """`width` is its diameter."""

    outline: Colour | None = None

    def obstacles(self) -> list[complex]:
        return arc(self.points[0], self.points[0] + self.width / 2, 360)[::4]

    def paint(self, view: View, colour: Colour) -> None:
        centre, radius = view.point(self.points[0]), self.width / 2 * view.zoom
        view.canvas.circle(centre, radius, colour, self.outline, 2 * view.zoom)


@dataclass(eq=False, kw_only=True)
class Rectangle(Mark):
    """`points` are its top left and bottom right corners."""

    fill: Colour | None
    outline: Colour | None

    def paint(self, view: View, colour: Colour) -> None:
        box = (*view.point(self.points[0]), *view.point(self.points[1]))
        view.canvas.rectangle(box, self.fill, self.outline, self.width * view.zoom)


@dataclass(eq=False, kw_only=True)
class Text(Mark):
    """`anchor` is Pillow's: l, m or r, and then t, m or b."""

    text: str
    size: float
    anchor: str
    bold: bool = False

    @cached_property
    def bounds(self) -> Box:
        width = self.size * (0.5 + len(self.text) * (0.72 if self.bold else 0.62))
        left = self.points[0].real - width * "lmr".index(self.anchor[0]) / 2
        top = self.points[0].imag - 0.7 * self.size * "tmb".index(self.anchor[1])
        return left, top, left + width, top + 1.4 * self.size

    def paint(self, view: View, colour: Colour) -> None:
        # Text that a zoom may cut through is not recorded for `label_boxes`.
        is_whole = view.window in (WHOLE, union([view.window, self.bounds]))
        write = view.canvas.text if is_whole else view.canvas.glyph
        at, size = view.point(self.points[0]), self.size * view.zoom
        write(at, self.text, size, colour, anchor=self.anchor, bold=self.bold)
