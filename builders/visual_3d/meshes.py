"""Meshes for the shapes that MuJoCo has no primitive for. Each fits in [-1, 1]^3, with z up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

Vertex = tuple[float, float, float]
SEGMENTS = 24


@dataclass(frozen=True)
class Mesh:
    """Faces wind anticlockwise seen from outside. Faces that share vertices shade smoothly."""

    vertices: list[Vertex]
    faces: list[tuple[int, int, int]]


def _ring(radii: Sequence[float], height: float) -> list[Vertex]:
    turn = 2 * math.pi / len(radii)
    return [(r * math.cos(n * turn), r * math.sin(n * turn), height) for n, r in enumerate(radii)]


def _revolved(*profiles: Sequence[tuple[float, float]], sides: int = SEGMENTS) -> Mesh:
    """A surface of revolution about z. Each (radius, height) profile is one smoothing group."""
    mesh = Mesh([], [])
    for profile in profiles:
        first = len(mesh.vertices)
        for radius, height in profile:
            mesh.vertices.extend(_ring([radius] * sides, height))
        for level, ((below, _), (above, _)) in enumerate(pairwise(profile)):
            low = first + level * sides
            for this, following in pairwise([*range(low, low + sides), low]):
                if below:
                    mesh.faces.append((this, following, following + sides))
                if above:
                    mesh.faces.append((this, following + sides, this + sides))
    return mesh


def _flat_shaded(mesh: Mesh) -> Mesh:
    vertices = [mesh.vertices[corner] for face in mesh.faces for corner in face]
    return Mesh(vertices, [(n, n + 1, n + 2) for n in range(0, len(vertices), 3)])


def _prism(radii: Sequence[float]) -> Mesh:
    mesh = _revolved([(0, -1), (1, -1), (1, 1), (0, 1)], sides=len(radii))
    scales = [*radii] * 4
    vertices = [(x * s, y * s, z) for (x, y, z), s in zip(mesh.vertices, scales, strict=True)]
    return _flat_shaded(Mesh(vertices, mesh.faces))


def _arc(start: int, end: int, step: int) -> list[tuple[float, float]]:
    angles = map(math.radians, range(start, end + 1, step))
    return [(math.cos(angle), math.sin(angle)) for angle in angles]


def meshes() -> dict[str, Mesh]:
    base = [(0, -1), (1, -1)]
    return {
        "cone": _revolved(base, [(1, -1), (0, 1)]),
        "pyramid": _flat_shaded(_revolved([*base, (0, 1)], sides=4)),
        "star": _prism([1, 0.45] * 5),
        "ring": _revolved([(0.72 + 0.28 * x, z) for x, z in _arc(-90, 270, 45)], sides=20),
        "bowl": _revolved(
            [(0, -1), (0.5, -1)],
            [(0.5, -1), (0.85, -0.2), (1, 1)],
            [(1, 1), (0.92, 1)],
            [(0.92, 1), (0.78, -0.1), (0.45, -0.8), (0, -0.8)],
        ),
    }
