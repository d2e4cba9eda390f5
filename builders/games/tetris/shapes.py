"""Shapes as sets of cells, and as the rows of `#` and `.` that a state stores."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import accumulate

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.wording import cell_name, listed

Shape = frozenset[Cell]

# The longest side that fits the tray. It excludes the straight pentomino.
MAX_SPAN = 4


def to_rows(shape: Shape, size: tuple[int, int] | None = None) -> list[str]:
    """The shape as text rows, on a grid of `size` or else within its bounding box."""
    if size is None:
        shape, size = at_origin(shape), extent(shape)
    rows, columns = size
    return ["".join([".#"[(r, c) in shape] for c in range(columns)]) for r in range(rows)]


def corner(shape: Shape) -> Cell:
    """The top left cell of the bounding box."""
    return min(row for row, _ in shape), min(column for _, column in shape)


def extent(shape: Shape) -> tuple[int, int]:
    top, left = corner(shape)
    return max(row for row, _ in shape) - top + 1, max(column for _, column in shape) - left + 1


def shifted(shape: Iterable[Cell], down: int, right: int) -> Shape:
    return frozenset((row + down, column + right) for row, column in shape)


def at_origin(shape: Shape) -> Shape:
    top, left = corner(shape)
    return shifted(shape, -top, -left)


def turned(shape: Shape) -> Shape:
    """A quarter turn clockwise, at the origin."""
    return at_origin(frozenset((column, -row) for row, column in shape))


def mirrored(shape: Shape) -> Shape:
    """Left and right swapped, at the origin."""
    return at_origin(frozenset((row, -column) for row, column in shape))


@cache
def rotations(shape: Shape) -> tuple[Shape, ...]:
    """The distinct rotations, in an order that is the same whichever of them is given."""
    found = accumulate(range(3), lambda last, _: turned(last), initial=turned(shape))
    return tuple(sorted(set(found), key=sorted))


@cache
def polyominoes(size: int) -> tuple[Shape, ...]:
    """The one-sided polyominoes that fit the tray: mirror images count as distinct."""
    if size == 1:
        return (frozenset({(0, 0)}),)
    grown = {
        rotations(at_origin(shape | {cell}))[0]
        for shape in polyominoes(size - 1)
        for member in shape
        for cell in neighbours(member)
        if cell not in shape
    }
    return tuple(sorted((s for s in grown if max(extent(s)) <= MAX_SPAN), key=sorted))


def named(cells: Collection[Cell]) -> str:
    return listed(map(cell_name, sorted(cells)))
