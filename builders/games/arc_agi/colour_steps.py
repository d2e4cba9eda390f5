"""Colour: even out each object's colours, paint some objects, then paint a part of each."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    Board,
    bounds,
    coloured,
    objects,
    painted,
    same_silhouette,
)
from zebra_cot.builders.games.arc_agi.rules import Stage, Step
from zebra_cot.builders.games.arc_agi.selections import AT_EDGE, LARGEST, RECTANGLES, SMALLEST
from zebra_cot.builders.games.cells import CORNERS, SIDES, neighbours

# In the order of `bounds`.
OUTER_LINES = ("top row", "left column", "bottom row", "right column")


def _recolour(exchange: Callable[[str, str], dict[str, str]], board: Board) -> Board:
    """Only objects of two colours, one commoner than the other, are changed."""
    paint = coloured(board)
    for shape in objects(board):
        counts = Counter(paint[cell] for cell in shape).most_common()
        if len(counts) == 2 and counts[0][1] > counts[1][1]:
            new = exchange(counts[0][0], counts[1][0])
            paint |= {cell: new.get(paint[cell], paint[cell]) for cell in shape}
    return painted(board, paint)


def _outer_line(side: int, board: Board) -> list[Cell]:
    lines = [(shape, bounds(shape)[side]) for shape in objects(board)]
    return [cell for shape, line in lines for cell in shape if cell[side % 2] == line]


def _interior(board: Board, offsets: Sequence[Cell] = SIDES + CORNERS) -> list[Cell]:
    cells = coloured(board)
    return [cell for cell in cells if all(near in cells for near in neighbours(cell, offsets))]


def _is_interior_plain(board: Board) -> bool:
    """Whether it makes no difference if corners count towards being surrounded."""
    return _interior(board) == _interior(board, SIDES)


BLENDS = (
    Step(
        "spread_rare",
        "paint each object in the rarer of its two colours",
        partial(_recolour, lambda common, rare: {common: rare}),
        place="where an object has its commoner colour",
    ),
    Step(
        "spread_common",
        "paint each object in the commoner of its two colours",
        partial(_recolour, lambda common, rare: {rare: common}),
        place="where an object has its rarer colour",
    ),
    Step(
        "swap_colours",
        "swap the two colours within each object",
        partial(_recolour, lambda common, rare: {common: rare, rare: common}),
        place="in objects of two colours",
    ),
)
WHOLES = tuple(
    Step(
        name,
        f"paint {chosen.noun} {{colour}}",
        paints=chosen.cells,
        place=f"in {chosen.noun}",
        survey=chosen.survey,
        selects=chosen.cells,
    )
    for name, chosen in {
        "paint_largest": LARGEST,
        "paint_smallest": SMALLEST,
        "paint_at_edge": AT_EDGE,
        "paint_rectangles": RECTANGLES,
    }.items()
)
PARTS = (
    *(
        Step(
            f"paint_{line.split()[0]}",
            f"paint the {line} of each object {{colour}}",
            paints=partial(_outer_line, side),
            place=f"in the {line} of an object",
        )
        for side, line in enumerate(OUTER_LINES)
    ),
    Step(
        "paint_interior",
        "paint every fully surrounded cell of an object {colour}",
        paints=_interior,
        suits=_is_interior_plain,
        place="in the interior of an object",
    ),
)
# No step changes the silhouette, so the first stage's test of it holds for the others.
COLOUR = (
    Stage(BLENDS, same_silhouette),
    Stage(WHOLES, lambda board, target: True),
    Stage(PARTS, lambda board, target: True),
)
