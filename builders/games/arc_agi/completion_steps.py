"""The completion family: draw lines from single cells, restore a symmetry, then fill or outline."""

from collections.abc import Callable, Sequence
from functools import partial

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    Board,
    box_cells,
    coloured,
    half_turn,
    left_right,
    objects,
    only_adds,
    painted,
    size,
    touches_edge,
    upside_down,
)
from zebra_cot.builders.games.arc_agi.rules import RuleStep, Stage
from zebra_cot.builders.games.arc_agi.selections import LONE
from zebra_cot.builders.games.cells import (
    CORNERS,
    SIDES,
    connected_components,
    from_rows,
    neighbours,
)

RIGHT, DOWN = (0, 1), (1, 0)
REFLECTIONS = {
    "symmetric_across": left_right,
    "symmetric_down": upside_down,
    "symmetric_turn": half_turn,
}
SYMMETRY_NAMES = dict(zip(REFLECTIONS, ("left-right", "top-bottom", "half-turn"), strict=True))


def _black_run(board: Board, start: Cell, by: Cell) -> tuple[list[Cell], Cell]:
    """The black cells beyond `start`, and the cell after them, which may be off the board."""
    rows, columns = size(board)
    cells = []
    row, column = start[0] + by[0], start[1] + by[1]
    while row < rows and column < columns and board[row][column] == BLACK:
        cells.append((row, column))
        row, column = row + by[0], column + by[1]
    return cells, (row, column)


def _join(directions: Sequence[Cell], board: Board) -> Board:
    lone = {cell: board[cell[0]][cell[1]] for cell in LONE.cells(board)}
    paint: dict[Cell, str] = {}
    for by in directions:
        for cell, digit in lone.items():
            between, end = _black_run(board, cell, by)
            if lone.get(end) == digit:
                paint |= dict.fromkeys(between, digit)
    return painted(board, paint)


def _rays(by: Cell, board: Board) -> Board:
    paint = {
        cell: board[row][column]
        for row, column in LONE.cells(board)
        for cell in _black_run(board, (row, column), by)[0]
    }
    return painted(board, paint)


def _beams(by: Cell, board: Board) -> Board:
    """Rays that pass behind what they meet. Of two on one line, the later covers the earlier."""
    rows, columns = size(board)
    paint = {
        (row + n * by[0], column + n * by[1]): board[row][column]
        for row, column in LONE.cells(board)
        for n in range(rows - row if by == DOWN else columns - column)
    }
    return painted(board, paint | coloured(board))


def _can_mirror(reflect: Callable[[Board], Board], board: Board) -> bool:
    """Whether no cell's mirror image lands on a different colour."""
    whole = _symmetric(reflect, board)
    return reflect(whole) == whole


def _symmetric(reflect: Callable[[Board], Board], board: Board) -> Board:
    return painted(reflect(board), coloured(board))


def _enclosed(board: Board) -> list[Cell]:
    areas = connected_components(from_rows(board, BLACK))
    return [cell for area in areas if not touches_edge(area, board) for cell in area]


def _box_gaps(board: Board) -> list[Cell]:
    return [(r, c) for shape in objects(board) for r, c in box_cells(shape) if board[r][c] == BLACK]


def _outline_cells(board: Board) -> list[Cell]:
    near = {near for cell in coloured(board) for near in neighbours(cell, SIDES + CORNERS)}
    return sorted(near & from_rows(board, BLACK))


LINES = (
    *(
        RuleStep(
            name,
            f"join lone cells of one colour that face each other along {line}",
            partial(_join, directions),
            location=f"along {line}, between lone cells of their colour",
            survey=LONE.survey,
        )
        for name, line, directions in (
            ("join_across", "a row", [RIGHT]),
            ("join_down", "a column", [DOWN]),
            ("join_both", "a row or a column", [RIGHT, DOWN]),
        )
    ),
    *(
        RuleStep(
            f"{kind}_{way}",
            f"extend each lone cell {way} {how_far}",
            partial(extend, by),
            location=f"{side} lone cells of their colour{reach}",
            survey=LONE.survey,
        )
        for kind, extend, how_far, reach in (
            ("ray", _rays, "until it meets something or the border", ""),
            (
                "beam",
                _beams,
                "to the border, passing behind anything in its way",
                ", even past an obstacle",
            ),
        )
        for way, by, side in (("right", RIGHT, "to the right of"), ("down", DOWN, "below"))
    ),
)
SYMMETRIES = tuple(
    RuleStep(
        name,
        f"complete the grid's {SYMMETRY_NAMES[name]} symmetry",
        partial(_symmetric, reflect),
        applies=partial(_can_mirror, reflect),
    )
    for name, reflect in REFLECTIONS.items()
)
FILLS = (
    RuleStep(
        "fill_enclosed",
        "fill every enclosed black area with {colour}",
        paints=_enclosed,
        location="in an enclosed area",
    ),
    RuleStep(
        "fill_boxes",
        "complete each object to a rectangle with {colour}",
        paints=_box_gaps,
        location="in the gaps of an object's bounding box",
    ),
    RuleStep(
        "outline",
        "outline every object in {colour}",
        paints=_outline_cells,
        location="right beside an object, by a side or a corner",
    ),
)
COMPLETION = (Stage(LINES, only_adds), Stage(SYMMETRIES, only_adds), Stage(FILLS, only_adds))
