"""The mirror images of a room, and the straight line through them."""

from dataclasses import dataclass
from typing import NamedTuple

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import intersection
from zebra_cot.builders.science.diagram import step_colour
from zebra_cot.builders.science.geometry.base import Figure, points_of
from zebra_cot.builders.science.solution import Annotation


def coordinates(point: complex) -> str:
    return f"({round(point.real)}, {round(point.imag)})".replace("-", "−")


class _Mirror(NamedTuple):
    """A reflection in the line on which x (axis 0) or y (axis 1) is `at`."""

    axis: int
    at: int

    def __call__(self, point: complex) -> complex:
        return 2 * self.at * (1, 1j)[self.axis] + (-1, 1)[self.axis] * point.conjugate()

    def __str__(self) -> str:
        return f"{'xy'[self.axis]} = {self.at}".replace("-", "−")


@dataclass(frozen=True)
class _Copy(Annotation[Figure]):
    """The `number`th mirror image of the room, with all its `points`. `far` is its new wall."""

    number: int
    mirror: _Mirror
    points: dict[str, complex]
    end: str
    far: str

    def draw(self, diagram: Figure) -> None:
        colour, image = step_colour(self.number - 1), self.points[self.end]
        corners = [diagram.place(self.points[name]) for name in "CDEFC"]
        diagram.shade(corners, colour)
        diagram.line(*corners, colour=colour, width=1.5)
        diagram.dot(at := diagram.place(image), colour)
        inwards = 1j if (corners[0] + corners[2] - 2 * at).imag > 0 else -1j
        diagram.label(at, f"{self.end}{self.number} {coordinates(image)}", inwards, colour)
        middle = (corners[0] + corners[2]) / 2
        for name in self.far:
            corner = diagram.place(self.points[name])
            diagram.label(corner, name, corner - middle, colour)

    def words(self) -> str:
        return (
            f"The copy beyond {self.mirror} has {self.end}{self.number} at "
            f"{coordinates(self.points[self.end])}, and its far wall is {self.far}."
        )


@dataclass(frozen=True)
class StraightLine(Annotation[Figure]):
    """The line from A to the image `name`, and the path that it folds back to."""

    name: str
    start: complex
    end: complex
    mirrors: tuple[_Mirror, ...]

    def draw(self, diagram: Figure) -> None:
        path = [self.start]
        for n, mirror in enumerate(self.mirrors):
            wall = mirror.at * (1, 1j)[mirror.axis], (1j, 1)[mirror.axis]
            crossing = intersection(self.start, self.end - self.start, *wall)
            diagram.dot(diagram.place(crossing), "green", 4.5)
            path.append(self._folded(crossing, n))
        path.append(self._folded(self.end, len(self.mirrors)))
        start, end = diagram.place(self.start), diagram.place(self.end)
        diagram.shade([start, complex(end.real, start.imag), end], "green")
        diagram.line(start, end, colour="green", width=4)
        diagram.line(*map(diagram.place, path), colour="red", width=2.5)

    def _folded(self, point: complex, count: int) -> complex:
        for mirror in reversed(self.mirrors[:count]):
            point = mirror(point)
        return point

    def words(self) -> str:
        return (
            f"The green line from A to {self.name}, the hypotenuse of a right triangle, crosses "
            f"{', then '.join(map(str, self.mirrors))}. Folded back, it is a red path in the room."
        )


def unfolded(state: State) -> list[_Copy]:
    points, copies = points_of(state), list[_Copy]()
    end = "A" if points["A"] == points["B"] else "B"
    for number, (one, other) in enumerate(state["walls"], 1):
        axis = int(abs((points[one] - points[other]).real) > 0.5)
        mirror = _Mirror(axis, round((points[one].real, points[one].imag)[axis]))
        points = {name: mirror(point) for name, point in points.items()}
        far = "".join(name for name in "CDFE" if name not in (one, other))
        copies.append(_Copy(number, mirror, points, end, far))
    return copies
