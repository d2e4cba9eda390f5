"""The colour family: merge or swap each object's colours, paint objects, then paint parts."""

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
from zebra_cot.builders.games.arc_agi.rules import RuleStep, Stage
from zebra_cot.builders.games.arc_agi.selections import AT_EDGE, LARGEST, RECTANGLES, SMALLEST
from zebra_cot.builders.games.cells import CORNERS, SIDES, neighbours

# In the order of `bounds`.
OUTER_LINES = ("top row", "left column", "bottom row", "right column")


def _recolour(exchange: Callable[[str, str], dict[str, str]], board: Board) -> Board:
    """Changes only objects with exactly two colours, one more common than the other."""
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


def _is_interior_unambiguous(board: Board) -> bool:
    """Whether the interior is the same under 4- and 8-connectivity."""
    return _interior(board) == _interior(board, SIDES)


RECOLOURS = (
    RuleStep(
        "spread_rare",
        "paint each object in the rarer of its two colours",
        partial(_recolour, lambda common, rare: {common: rare}),
    ),
    RuleStep(
        "spread_common",
        "paint each object in the commoner of its two colours",
        partial(_recolour, lambda common, rare: {rare: common}),
    ),
    RuleStep(
        "swap_colours",
        "swap the two colours within each object",
        partial(_recolour, lambda common, rare: {common: rare, rare: common}),
    ),
)
PAINT_OBJECTS = tuple(
    RuleStep(
        name,
        f"paint {chosen.noun} {{colour}}",
        paints=chosen.cells,
        location=f"in {chosen.noun}",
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
PAINT_PARTS = (
    *(
        RuleStep(
            f"paint_{line.split()[0]}",
            f"paint the {line} of each object {{colour}}",
            paints=partial(_outer_line, side),
            location=f"in the {line} of an object",
        )
        for side, line in enumerate(OUTER_LINES)
    ),
    RuleStep(
        "paint_interior",
        "paint every fully surrounded cell of an object {colour}",
        paints=_interior,
        applies=_is_interior_unambiguous,
        location="in the interior of an object",
    ),
)
# No step changes which cells are coloured, so only the first stage needs to test that.
COLOUR = (
    Stage(RECOLOURS, same_silhouette),
    Stage(PAINT_OBJECTS, lambda board, target: True),
    Stage(PAINT_PARTS, lambda board, target: True),
)
