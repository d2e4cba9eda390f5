"""The geometry family: crop, rotate or flip, then enlarge or tile."""

from collections.abc import Callable

from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    MAX_SIDE,
    Board,
    bounds,
    coloured,
    half_turn,
    left_right,
    size,
    tally,
    transposed,
    upside_down,
)
from zebra_cot.builders.games.arc_agi.facts import extent
from zebra_cot.builders.games.arc_agi.rules import RuleStep, Stage


def _crop(board: Board) -> Board:
    if not (cells := coloured(board)):
        return board
    top, left, bottom, right = bounds(cells)
    return tuple(line[left : right + 1] for line in board[top : bottom + 1])


def _top_half(board: Board) -> Board:
    return board[: (len(board) + 1) // 2]


def _bottom_half(board: Board) -> Board:
    return board[len(board) // 2 :]


def _sideways(rewrite: Callable[[Board], Board]) -> Callable[[Board], Board]:
    return lambda board: transposed(rewrite(transposed(board)))


def _has_even_height(board: Board) -> bool:
    return len(board) % 2 == 0


def _has_even_width(board: Board) -> bool:
    return len(board[0]) % 2 == 0


def _scale(board: Board, factor: int) -> Board:
    return tuple("".join(d * factor for d in line) for line in board for _ in range(factor))


def _mirror_right(board: Board) -> Board:
    return tuple(line + line[::-1] for line in board)


def _mirror_below(board: Board) -> Board:
    return board + board[::-1]


def _nest(board: Board) -> Board:
    if max(size(board)) ** 2 > MAX_SIDE:
        return board
    gap = BLACK * len(board[0])
    return tuple(
        "".join(gap if digit == BLACK else inner for digit in outer)
        for outer in board
        for inner in board
    )


def has_its_colours(board: Board, target: Board) -> bool:
    return tally(target).keys() <= tally(board).keys()


def _has_same_colours(board: Board, target: Board) -> bool:
    return set("".join(target)) == set("".join(board))


def _divides(board: Board, target: Board) -> bool:
    return len(target) % len(board) == len(target[0]) % len(board[0]) == 0


CROP = RuleStep(
    "crop",
    "crop the grid to its coloured cells",
    _crop,
    survey=lambda board: f"The coloured cells span {extent(coloured(board))}.",
)
CUTS = (
    CROP,
    RuleStep("top_half", "keep the top half", _top_half, applies=_has_even_height),
    RuleStep("bottom_half", "keep the bottom half", _bottom_half, applies=_has_even_height),
    RuleStep("left_half", "keep the left half", _sideways(_top_half), applies=_has_even_width),
    RuleStep("right_half", "keep the right half", _sideways(_bottom_half), applies=_has_even_width),
)
TURNS = (
    RuleStep("flip_across", "flip the grid left to right", left_right),
    RuleStep("flip_down", "flip the grid top to bottom", upside_down),
    RuleStep("half_turn", "rotate the grid by half a turn", half_turn),
    RuleStep(
        "clockwise", "rotate the grid a quarter turn clockwise", lambda b: transposed(b[::-1])
    ),
    RuleStep(
        "anticlockwise",
        "rotate the grid a quarter turn anticlockwise",
        lambda b: transposed(b)[::-1],
    ),
    RuleStep("transpose", "swap the grid's rows and columns", transposed),
)
EXPANSIONS = (
    RuleStep("double", "enlarge every cell to a 2 by 2 block", lambda b: _scale(b, 2)),
    RuleStep("triple", "enlarge every cell to a 3 by 3 block", lambda b: _scale(b, 3)),
    RuleStep("repeat_right", "add a copy on the right", lambda b: tuple(line * 2 for line in b)),
    RuleStep("repeat_below", "add a copy below", lambda b: b * 2),
    RuleStep("mirror_right", "add a mirror image on the right", _mirror_right),
    RuleStep("mirror_below", "add a mirror image below", _mirror_below),
    RuleStep(
        "kaleidoscope",
        "unfold the grid into four mirrored quarters",
        lambda b: _mirror_below(_mirror_right(b)),
    ),
    RuleStep(
        "nest",
        "replace every coloured cell with a copy of the whole grid",
        _nest,
        applies=lambda board: _nest(board) != board,
    ),
)
GEOMETRY = (
    Stage(CUTS, has_its_colours),
    Stage(TURNS, _has_same_colours),
    Stage(EXPANSIONS, _divides),
)
