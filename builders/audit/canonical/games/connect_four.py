"""Canonical forms for Connect Four: the open lines of four that hold two or more discs."""

from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import State, board_of


def open_lines(state: State) -> Any:
    mirrored = [row[::-1] for row in state["grid"]]
    views = (_lines(grid, state["to_move"], state["within"]) for grid in (state["grid"], mirrored))
    return state["within"], min(views)


def _lines(grid: list[str], to_move: str, within: int) -> list[Any]:
    """Each line's owner, and for each empty cell, its column and the empty cells below it."""
    board, found = board_of(grid), set()
    for start in board:
        for way in (1, 1j, 1 + 1j, 1 - 1j):
            line = [start + step * way for step in range(4)]
            discs = [board.get(point) for point in line if board.get(point) != "."]
            gaps = [
                (int(point.real), sum(board.get(point + down * 1j) == "." for down in range(1, 6)))
                for point in line
                if board.get(point) == "."
            ]
            is_built = len(discs) >= 2 and set(discs) in ({"R"}, {"Y"})
            if is_built and all(under <= within for _, under in gaps):
                found.add((discs[0] == to_move[0].upper(), tuple(sorted(gaps))))
    return sorted(found)


FORMS: dict[str, Form] = dict.fromkeys(("forced_four", "saving_drop", "losing_drop"), open_lines)
