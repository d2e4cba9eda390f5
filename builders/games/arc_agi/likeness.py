"""What grids have in common with their turned, mirrored and recoloured copies."""

from typing import Any

from zebra_cot.builders.games.arc_agi.boards import BLACK, Board
from zebra_cot.builders.games.symmetry import first_occurrences, orientations


def likeness(*boards: Board) -> Any:
    """The boards are moved and recoloured together. Black, the background, stays black."""
    return min(
        ([len(view) for view in views], first_occurrences(BLACK + "".join(map("".join, views))))
        for views in zip(*map(orientations, boards), strict=True)
    )
