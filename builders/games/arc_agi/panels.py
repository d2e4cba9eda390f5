"""A long rule works on a wide grid, whose panels each have up to three steps of their own.

The panels stand side by side along the top. A wall of one colour parts them, and fills the space
below the shorter ones.
"""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from zebra_cot.builders import State
from zebra_cot.builders.games.arc_agi.boards import Board, transposed


def joined(panels: Sequence[Board], wall: str) -> Board:
    height = max(map(len, panels))
    padded = ([*panel, *[wall * len(panel[0])] * (height - len(panel))] for panel in panels)
    return tuple(map(wall.join, zip(*padded, strict=True)))


def parted(board: Board, wall: str) -> list[Board]:
    """With no `wall`, the whole grid is the only panel."""
    if not wall:
        return [board]
    runs = groupby(transposed(board), lambda column: column[0] == wall)
    return [
        transposed(tuple(column.rstrip(wall) for column in columns))
        for is_wall, columns in runs
        if not is_wall
    ]


def panel_codes(state: State) -> list[Sequence[str]]:
    """The names of each panel's steps."""
    ends = accumulate(state.get("panel_steps", [len(state["rule"])]), initial=0)
    return [state["rule"][start:end] for start, end in pairwise(ends)]
