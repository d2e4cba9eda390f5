"""A scene with the marks of a textbook diagram: angles, lengths, ticks, force arrows and so on.

Points are in the problem's own units, with y upwards. Gaps and offsets are in canvas units.
"""

from collections.abc import Sequence

from zebra_cot.builders.drawing.colours import INK
from zebra_cot.builders.drawing.labels import Candidate
from zebra_cot.builders.drawing.marks import Mark
from zebra_cot.builders.drawing.plane import arc, between, polar, signed_angle, unit
from zebra_cot.builders.drawing.scene import Scene2D

# For successive steps. Red is kept for the unknown.
STEP_COLOURS = ("blue", "green", "purple", "orange")


class Diagram(Scene2D):
    def dashes(self, *points: complex, colour: str = "grey") -> None:
        self.add(Mark("dashes", points, colour, 1.7))

    def shade(self, points: Sequence[complex], colour: str) -> None:
        self.add(Mark("shading", points, colour))

    def body(self, points: Sequence[complex], colour: str = "grey") -> None:
        """A shaded polygon with an outline."""
        self.shade(points, colour)
        self.line(*points, points[0])

    def arrow(self, start: complex, end: complex, text: str = "", colour: str = INK) -> None:
        self.add(Mark("arrow", [start, end], colour, 2.7))
        if text:
            way = unit(end - start)
            near = _around(end, way, (7,), 60) + _alongside(end, start, way * 1j)
            self._label(text, near + _around(end, way, (9, 16), 120), colour)

    def label(self, at: complex, text: str, towards: complex = 1j, colour: str = INK) -> None:
        """Beside a point, on the side `towards` if there is room, or on it if that is 0."""
        beside = _around(at, unit(towards or 1j), (8, 13, 20), 180)
        self._label(text, beside if towards else [Candidate(at), *beside], colour, 17)

    def length(
        self, start: complex, end: complex, text: str, towards: complex = 1j, colour: str = INK
    ) -> None:
        """A label beside the middle of a segment."""
        normal = unit(end - start) * 1j
        normal *= 1 if (towards / normal).real >= 0 else -1
        self._label(text, _alongside(start, end, normal), colour)

    def dimension(
        self, start: complex, end: complex, text: str, towards: complex = -1j, colour: str = INK
    ) -> None:
        """A dimension line, with a bar at each end."""
        across = unit(end - start) * 5j
        self.line(start, end, colour=colour, width=1)
        for point in (start, end):
            self.symbol(point, [across, -across], colour, 1.4)
        self.length(start, end, text, towards, colour)

    def angle(
        self, start: complex, vertex: complex, end: complex, text: str = "", colour: str = INK
    ) -> None:
        way, sweep = unit(start - vertex), signed_angle(start - vertex, end - vertex)
        # A narrow angle has room for its label only far from the vertex, so its arc is larger.
        radius = min(50, max(19, 1350 / abs(sweep)))
        curve = arc(0, way * radius, sweep)
        self.add(Mark("shading", [vertex], colour, offsets=[0, *curve]))
        self.symbol(vertex, curve, colour, 1.5)
        if text:
            candidates = [
                Candidate(vertex, way * polar(sweep * fraction), gap)
                for fractions in ((0.5,), (0.4, 0.6, 0.28, 0.72))
                for gap in range(6, 62 if abs(sweep) < 45 else 30, 5)
                for fraction in fractions
            ]
            self._label(text, candidates, colour, inset=radius - 2)

    def right_angle(self, start: complex, vertex: complex, end: complex, colour: str = INK) -> None:
        one, other = 10 * unit(start - vertex), 10 * unit(end - vertex)
        self.symbol(vertex, [one, one + other, other], colour, 1.2)

    def ticks(self, start: complex, end: complex, count: int = 1, colour: str = INK) -> None:
        """Segments with the same number of ticks are equal."""
        way = unit(end - start)
        for n in range(count):
            shift = 5 * (n - (count - 1) / 2)
            self.symbol(between(start, end), [way * (shift + 6j), way * (shift - 6j)], colour)

    def chevron(self, start: complex, end: complex, at: float = 0.5, colour: str = INK) -> None:
        """Marks parallel lines, or a ray's direction. `at` is a fraction of the segment."""
        way = unit(end - start)
        self.symbol(between(start, end, at), [way * (-8 + 5j), 0, way * (-8 - 5j)], colour)

    def ground(self, start: complex, end: complex) -> None:
        """A fixed surface, hatched on the right as seen from `start`."""
        self.line(start, end)
        self.add(Mark("hatching", [start, end], "grey", 1))

    def symbol(
        self, at: complex, offsets: Sequence[complex], colour: str = INK, width: float = 1.7
    ) -> None:
        """A polyline that has the same size at any scale."""
        self.add(Mark("line", [at], colour, width, offsets))

    def _label(
        self, text: str, options: list[Candidate], colour: str, size: int = 16, inset: float = 0
    ) -> None:
        self.add(Mark("text", [], colour, size, text=text, candidates=options, inset=inset))


def _around(at: complex, towards: complex, gaps: Sequence[float], within: int) -> list[Candidate]:
    angles = sorted(range(-within, within + 1, 20), key=abs)
    return [Candidate(at, towards * polar(degrees), gap) for gap in gaps for degrees in angles]


def _alongside(start: complex, end: complex, normal: complex) -> list[Candidate]:
    return [
        Candidate(between(start, end, fraction), side, gap)
        for fractions in ((0.5, 0.42, 0.58), (0.33, 0.67, 0.24, 0.76))
        for side in (normal, -normal)
        for fraction in fractions
        for gap in (6, 12)
    ]
