"""Boards as mappings from points to symbols, and their symmetries.

Points are complex numbers, column + row * 1j, so a quarter turn is a multiplication and a mirror
image is the conjugate.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

State = Mapping[str, Any]
Board = Mapping[complex, Any]
Symmetry = Callable[[complex], complex]

STEPS: dict[str, complex] = {"R": 1 + 0j, "D": 1j, "L": -1 + 0j, "U": -1j}


def _symmetry(unit: complex, mirrors: bool) -> Symmetry:
    return lambda point: unit * (point.conjugate() if mirrors else point)


# The eight symmetries of a square.
SYMMETRIES = [_symmetry(unit, mirrors) for unit in STEPS.values() for mirrors in (False, True)]


def board_of(rows: Sequence[Sequence[Any]], without: str = "") -> dict[complex, Any]:
    symbols = {complex(x, y): symbol for y, row in enumerate(rows) for x, symbol in enumerate(row)}
    return {point: symbol for point, symbol in symbols.items() if symbol != without}


def corner(points: Iterable[complex]) -> complex:
    """The top left of the bounding box."""
    columns, rows = zip(*pairs(points), strict=True)
    return complex(min(columns), min(rows))


def pairs(points: Iterable[complex]) -> list[tuple[int, int]]:
    return [(int(point.real), int(point.imag)) for point in points]


def placed(board: Board, symmetry: Symmetry) -> list[tuple[tuple[int, int], Any]]:
    """The moved board's points and symbols, relative to its top left corner."""
    moved = list(map(symmetry, board))
    origin = corner(moved)
    return sorted(zip(pairs(point - origin for point in moved), board.values(), strict=True))


def up_to_symmetry(board: Board) -> Any:
    """The same under any translation, rotation or reflection."""
    return min(placed(board, symmetry) for symmetry in SYMMETRIES)
