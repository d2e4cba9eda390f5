"""The objects family: filter the objects, reshape them, then move them."""

from collections.abc import Callable
from functools import partial

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    Board,
    blank,
    bounds,
    box_cells,
    coloured,
    objects,
    painted,
    size,
    tally,
    transposed,
)
from zebra_cot.builders.games.arc_agi.geometry_steps import CROP, has_its_colours
from zebra_cot.builders.games.arc_agi.rules import RuleStep, Stage
from zebra_cot.builders.games.arc_agi.selections import (
    AT_EDGE,
    LARGEST,
    LONE,
    RECTANGLES,
    SMALLEST,
    Selection,
)
from zebra_cot.builders.games.cells import DIRECTIONS


def _erase(pick: Callable[[Board], list[Cell]], board: Board) -> Board:
    return painted(board, dict.fromkeys(pick(board), BLACK))


def _filter(name: str, chosen: Selection) -> RuleStep:
    keeps = name.startswith("keep")
    return RuleStep(
        name,
        f"{'keep only' if keeps else 'erase'} {chosen.noun}",
        partial(_erase, chosen.other_cells if keeps else chosen.cells),
        location=f"{'outside' if keeps else 'in'} {chosen.noun}",
        survey=chosen.survey,
        selects=chosen.cells,
    )


def _square_off(board: Board) -> Board:
    """Fill each bounding box with the object's first colour. In overlaps the earlier wins."""
    paint = coloured(board)
    for shape in objects(board):
        digit = paint[min(shape)]
        for cell in box_cells(shape):
            paint.setdefault(cell, digit)
    return painted(board, paint)


def _flip_each(board: Board, across: bool) -> Board:
    paint = {}
    for shape in objects(board):
        top, left, bottom, right = bounds(shape)
        for row, column in shape:
            image = (row, left + right - column) if across else (top + bottom - row, column)
            paint[image] = board[row][column]
    return painted(blank(*size(board)), paint)


def _shift(board: Board, by: Cell) -> Board:
    """A board that would lose cells over the border stays as it is."""
    rows, columns = size(board)
    paint = {(r + by[0], c + by[1]): digit for (r, c), digit in coloured(board).items()}
    inside = all(0 <= row < rows and 0 <= column < columns for row, column in paint)
    return painted(blank(rows, columns), paint) if inside else board


def _can_shift(board: Board, by: Cell) -> bool:
    return _shift(board, by) != board


def _pour(board: Board, by: Cell) -> Board:
    """Gravity on single cells, so objects lose their shapes."""
    lines = transposed(board) if by[0] else board
    pad = str.rjust if sum(by) > 0 else str.ljust
    piled = tuple(pad(line.replace(BLACK, ""), len(line), BLACK) for line in lines)
    return transposed(piled) if by[0] else piled


def _slide(board: Board, by: Cell) -> Board:
    """Gravity on rigid objects. One's move never blocks another's, so the order is irrelevant."""
    rows, columns = size(board)
    paint = coloured(board)
    shapes = [set(shape) for shape in objects(board)]
    for _ in range(len(shapes) * max(rows, columns)):
        moved = False
        for number, shape in enumerate(shapes):
            onward = {(row + by[0], column + by[1]): paint[row, column] for row, column in shape}
            if all(
                0 <= r < rows and 0 <= c < columns and (r, c) not in paint
                for r, c in onward.keys() - shape
            ):
                for cell in shape:
                    del paint[cell]
                paint |= onward
                shapes[number], moved = set(onward), True
        if not moved:
            break
    return painted(blank(rows, columns), paint)


def _can_hold(board: Board, target: Board) -> bool:
    fits = len(target) <= len(board) and len(target[0]) <= len(board[0])
    return fits and has_its_colours(board, target)


FILTERS = (
    _filter("keep_largest", LARGEST),
    _filter("keep_smallest", SMALLEST),
    _filter("erase_largest", LARGEST),
    _filter("erase_smallest", SMALLEST),
    _filter("erase_lone", LONE),
    _filter("erase_at_edge", AT_EDGE),
    _filter("erase_rectangles", RECTANGLES),
)
RESHAPES = (
    RuleStep(
        "square_off",
        "fill out each object to a solid rectangle",
        _square_off,
    ),
    RuleStep(
        "flip_each_across",
        "flip each object left to right where it stands",
        partial(_flip_each, across=True),
    ),
    RuleStep(
        "flip_each_down",
        "flip each object top to bottom where it stands",
        partial(_flip_each, across=False),
    ),
)
MOVES = (
    *(
        RuleStep(
            f"slide_{way}", f"slide each object {way} as far as it goes", partial(_slide, by=by)
        )
        for way, by in DIRECTIONS.items()
    ),
    *(
        RuleStep(
            f"pour_{way}",
            f"push every cell {way} on its own, closing all gaps",
            partial(_pour, by=by),
        )
        for way, by in DIRECTIONS.items()
    ),
    *(
        RuleStep(
            f"shift_{way}",
            f"move everything one cell {way}",
            partial(_shift, by=by),
            applies=partial(_can_shift, by=by),
        )
        for way, by in DIRECTIONS.items()
    ),
    CROP,
)
OBJECTS = (
    Stage(FILTERS, _can_hold),
    Stage(RESHAPES, _can_hold),
    Stage(MOVES, lambda board, target: tally(board) == tally(target)),
)
