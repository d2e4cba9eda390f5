"""A scene as plain data: solids, a light and a camera. Nothing here needs MuJoCo.

Lengths are in metres and angles in degrees, with z up.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from zebra_cot.builders.drawing import DESIGN_SIZE, Colour, Point

Vector = tuple[float, float, float]
Matrix = NDArray[np.float64]

IDENTITY: Matrix = np.eye(3)


def vector(values: Iterable[float]) -> Vector:
    x, y, z = map(float, values)
    return x, y, z


def rotation(axis: str, degrees: float) -> Matrix:
    """The matrix of an anticlockwise rotation about "x", "y" or "z"."""
    first, second = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = math.cos(math.radians(degrees))
    matrix[second, first] = math.sin(math.radians(degrees))
    matrix[first, second] = -matrix[second, first]
    return matrix


@dataclass(frozen=True, eq=False)
class Solid:
    """`shape` is "box", "sphere", "cylinder" or a key of `meshes()`.

    `size` holds the half-extents along its own x, y and z, so a sphere can be an ellipsoid, and
    `turn` is its rotation matrix. Solids with the same `name` are one object to `segment`. Walls
    and floors render faster with `shadow=False`.
    """

    shape: str
    centre: Vector
    size: Vector
    colour: Colour
    name: str = ""
    turn: Matrix | None = None
    gloss: float = 0.2
    glow: float = 0.0
    opacity: float = 1.0
    shadow: bool = True

    @property
    def axes(self) -> Matrix:
        return IDENTITY if self.turn is None else self.turn


def rod(start: Vector, end: Vector, radius: float, colour: Colour, name: str = "") -> Solid:
    """A cylinder from one point to another."""
    x, y, z = np.subtract(end, start)
    tilt, heading = math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x))
    size = (radius, radius, math.dist(start, end) / 2)
    turn = rotation("z", heading) @ rotation("y", tilt)
    return Solid("cylinder", vector(np.add(start, end) / 2), size, colour, name, turn)


def placed(solids: Iterable[Solid], at: Vector, heading: float = 0) -> list[Solid]:
    """Rotate solids modelled at the origin by `heading` about z, then translate them to `at`."""
    turn = rotation("z", heading)
    return [
        replace(solid, centre=vector(turn @ solid.centre + at), turn=turn @ solid.axes)
        for solid in solids
    ]


@dataclass(frozen=True)
class Scene:
    """`light` is the sunlight's direction. Shadows are computed within `reach` of `focus`."""

    solids: Sequence[Solid]
    sky: Colour = (225, 230, 236)
    light: Vector = (0.4, 0.3, -1.0)
    focus: Vector = (0.0, 0.0, 0.0)
    reach: float = 1.0


@dataclass(frozen=True)
class Camera:
    """A look-at camera with z up, so it cannot look straight up or down."""

    eye: Vector
    target: Vector
    field_of_view: float = 45

    @classmethod
    def orbiting(
        cls, target: Vector, distance: float, azimuth: float, elevation: float, field_of_view: float
    ) -> "Camera":
        """A camera that orbits `target`. At azimuth 0 it looks along y, with x to its right."""
        offset = rotation("z", azimuth) @ rotation("x", -elevation) @ (0, -distance, 0)
        return cls(vector(offset + target), target, field_of_view)

    def axes(self) -> Matrix:
        """The rows point right, up and forward."""
        x, y, z = np.subtract(self.target, self.eye) / math.dist(self.target, self.eye)
        level = math.hypot(x, y)
        return np.array(
            [(y / level, -x / level, 0), (-z * x / level, -z * y / level, level), (x, y, z)]
        )

    def project(self, point: Vector) -> Point:
        """Project a point in front of the camera to canvas coordinates."""
        right, up, ahead = self.axes() @ np.subtract(point, self.eye)
        scale = 1 / (ahead * math.tan(math.radians(self.field_of_view / 2)))
        return float(1 + right * scale) * DESIGN_SIZE / 2, float(1 - up * scale) * DESIGN_SIZE / 2
