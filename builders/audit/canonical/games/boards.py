"""A board is a mapping from points to signs.

Points are complex numbers, column + row * 1j, so a quarter turn is a multiplication and a mirror
image is the conjugate.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

State = Mapping[str, Any]
Board = Mapping[complex, Any]
Motion = Callable[[complex], complex]

STEPS: dict[str, complex] = {"R": 1 + 0j, "D": 1j, "L": -1 + 0j, "U": -1j}


def _motion(unit: complex, mirrors: bool) -> Motion:
    return lambda point: unit * (point.conjugate() if mirrors else point)


# The eight symmetries of a square.
MOTIONS = [_motion(unit, mirrors) for unit in STEPS.values() for mirrors in (False, True)]


def board_of(rows: Sequence[Sequence[Any]], without: str = "") -> dict[complex, Any]:
    signs = {complex(x, y): sign for y, row in enumerate(rows) for x, sign in enumerate(row)}
    return {point: sign for point, sign in signs.items() if sign != without}


def corner(points: Iterable[complex]) -> complex:
    """The top left of the bounding box."""
    columns, rows = zip(*pairs(points), strict=True)
    return complex(min(columns), min(rows))


def pairs(points: Iterable[complex]) -> list[tuple[int, int]]:
    return [(int(point.real), int(point.imag)) for point in points]


def placed(board: Board, motion: Motion) -> list[tuple[tuple[int, int], Any]]:
    """The moved board's points and signs, counted from its corner."""
    moved = list(map(motion, board))
    origin = corner(moved)
    return sorted(zip(pairs(point - origin for point in moved), board.values(), strict=True))


def free(board: Board) -> Any:
    """The same wherever the board lies, and however it is turned or mirrored."""
    return min(placed(board, motion) for motion in MOTIONS)
