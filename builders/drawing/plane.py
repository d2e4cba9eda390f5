"""Plane geometry. Points and vectors are complex numbers x + yj, and angles are in degrees."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise

from zebra_cot.builders.drawing.canvas import Box, Point
from zebra_cot.builders.drawing.style import DESIGN_SIZE

WHOLE: Box = (0, 0, DESIGN_SIZE, DESIGN_SIZE)
# The spacing of the points that stand in for a line. No label is small enough to fit between two.
SPACING = 2.5


def polar(degrees: float, length: float = 1) -> complex:
    return cmath.rect(length, math.radians(degrees))


def sin(degrees: float) -> float:
    return polar(degrees).imag


def cos(degrees: float) -> float:
    return polar(degrees).real


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def between(start: complex, end: complex, fraction: float = 0.5) -> complex:
    return start + (end - start) * fraction


def signed_angle(start: complex, end: complex) -> float:
    """From one direction to another, in -180 to 180. With y upwards, anticlockwise is positive."""
    return math.degrees(cmath.phase(end / start))


def intersection(first: complex, along: complex, second: complex, other: complex) -> complex:
    """Where two lines cross, each given by a point and a direction."""
    return first + along * ((second - first) / other).imag / (along / other).imag


def arc(centre: complex, start: complex, degrees: float) -> list[complex]:
    """Points from `start` round `centre`, close enough together to look like a curve."""
    count = max(4, math.ceil(abs(degrees) / 5))
    return [centre + (start - centre) * polar(degrees * n / count) for n in range(count + 1)]


def rectangle(base: complex, width: float, height: float, along: complex = 1) -> list[complex]:
    """The corners of a rectangle that stands on `base`, the middle of its lower side."""
    left, right, up = base - along * width / 2, base + along * width / 2, along * 1j * height
    return [left, right, right + up, left + up]


def points_along(path: Sequence[complex]) -> list[complex]:
    """Points on a polyline, at most `SPACING` apart."""
    points = []
    for start, end in pairwise(path):
        count = int(abs(end - start) / SPACING) + 1
        step = (end - start) / count
        points += [start + step * n for n in range(count)]
    return [*points, path[-1]]


def around(centre: Point, radius: float) -> Box:
    return centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius


def union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def window_on(box: Box, side: float, size: Point = WHOLE[2:]) -> Box:
    """A square centred on `box`, shifted and if need be cropped to fit in a picture of `size`."""
    width, height = min(side, size[0]), min(side, size[1])
    left = min(max(0, (box[0] + box[2] - width) / 2), size[0] - width)
    top = min(max(0, (box[1] + box[3] - height) / 2), size[1] - height)
    return left, top, min(left + width, size[0]), min(top + height, size[1])
