"""Cubes in isometric projection: x runs to the lower left, y to the lower right, and z up."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Self

from zebra_cot.builders.drawing import COLOURS, Box, Canvas, Colour, Point, mix

Vector = tuple[int, int, int]

AXES: tuple[Vector, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
# Each face is mixed with black by this much, so that it shows which way it faces.
SHADES = (0.22, 0.42, 0.0)
HALF_WIDTH = math.sqrt(3) / 2


def added(*vectors: Vector) -> Vector:
    x, y, z = map(sum, zip(*vectors, strict=True))
    return x, y, z


def scaled(vector: Vector, factor: int) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def is_face_visible(cubes: Collection[Vector], cube: Vector, axis: int) -> bool:
    """Whether no other cube covers any of the face that looks along `axis`."""
    first, second = axis - 1, axis - 2
    for other in cubes:
        # A cube covers the same pixels after any step of (1, 1, 1) towards the camera.
        nearer = other[axis] - cube[axis] - 1
        if (
            nearer >= 0
            and 0 <= other[first] - cube[first] - nearer <= 1
            and 0 <= other[second] - cube[second] - nearer <= 1
        ):
            return False
    return True


@dataclass(frozen=True)
class Isometric:
    """`edge` is a cube's edge on the canvas, and `origin` is where (0, 0, 0) lies."""

    origin: Point
    edge: float

    @classmethod
    def fit(cls, cubes: Iterable[Vector], area: Box, edge: float = math.inf) -> Self:
        """Centre the cubes in `area`, with an edge of at most `edge`."""
        corners = [
            added(cube, (x, y, z)) for cube in cubes for x, y, z in product((0, 1), repeat=3)
        ]
        xs, ys = zip(*map(cls((0, 0), 1).point, corners), strict=True)
        left, top, right, bottom = area
        edge = min(edge, (right - left) / (max(xs) - min(xs)), (bottom - top) / (max(ys) - min(ys)))
        x, y = left + right - edge * (min(xs) + max(xs)), top + bottom - edge * (min(ys) + max(ys))
        return cls((x / 2, y / 2), edge)

    def point(self, at: tuple[float, float, float]) -> Point:
        x, y, z = at
        across, down = (y - x) * HALF_WIDTH, (x + y) / 2 - z
        return self.origin[0] + self.edge * across, self.origin[1] + self.edge * down

    def face(self, canvas: Canvas, cube: Vector, axis: int, fill: Colour, line: Colour) -> None:
        corner, first, second = added(cube, AXES[axis]), AXES[axis - 1], AXES[axis - 2]
        corners = corner, added(corner, first), added(corner, first, second), added(corner, second)
        outline = None if canvas.style.tiny else line
        canvas.polygon([*map(self.point, corners)], fill, outline, min(2, self.edge / 14))

    def draw(self, canvas: Canvas, cubes: Mapping[Vector, Colour]) -> None:
        """The painter's algorithm: the farthest cubes first."""
        for cube in sorted(cubes, key=sum):
            for axis, shade in enumerate(SHADES):
                if added(cube, AXES[axis]) not in cubes:
                    fill = mix(cubes[cube], COLOURS["black"], shade)
                    self.face(canvas, cube, axis, fill, COLOURS["black"])
