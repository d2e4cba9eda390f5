"""A canonical form of grids under rotation, reflection and recolouring."""

from typing import Any

from zebra_cot.builders.games.arc_agi.boards import BLACK, Board
from zebra_cot.builders.symmetry import first_occurrences, orientations


def canonicalise(*boards: Board) -> Any:
    """One transform and one recolouring apply to all the boards. Black stays black."""
    return min(
        ([len(view) for view in views], first_occurrences(BLACK + "".join(map("".join, views))))
        for views in zip(*map(orientations, boards), strict=True)
    )
