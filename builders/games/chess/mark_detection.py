"""Detects arrows and crosses on a drawn board, for steps that add nothing else."""

import chess
import numpy as np

from zebra_cot.builders.drawing.reading import CellReader, Reading
from zebra_cot.builders.games.chess.picture import cell_of

# Hues, as weights on the RGB channels.
BLUE, RED = (-1, 0, 1), (1, -1, 0)
THRESHOLD = 45
# In squares: an arrow's half-width, and the gap allowed at each of its ends.
ARROW_HALF_WIDTH, ARROW_END_GAP = 0.3, 0.3
MAX_STRAY_FRACTION = 0.02


def hue_mask(reading: Reading, reader: CellReader, hue: tuple[int, int, int]) -> np.ndarray:
    """A mask over the board of the pixels with more of `hue` than their cell's template."""
    added = np.einsum("rcks,k->rcs", reading.patches - reader.templates[reading.matches], hue)
    n = reader.detail
    return np.asarray(added.reshape(8, 8, n, n).swapaxes(1, 2).reshape(8 * n, 8 * n) > THRESHOLD)


def arrows_are_moves(mask: np.ndarray, board: chess.Board) -> bool:
    """Whether arrows along legal moves, each drawn end to end, account for the whole mask."""
    points = (np.argwhere(mask) + 0.5) * 8 / len(mask) - 0.5
    stray = np.ones(len(points), bool)
    for move in board.legal_moves:
        start, end = (np.array(cell_of(square)) for square in (move.from_square, move.to_square))
        length = float(np.linalg.norm(end - start))
        down, right = (end - start) / length
        along, across = (points - start) @ (down, right), np.abs((points - start) @ (right, -down))
        on_axis = np.sort(along[(across < 0.1) & (along > 0) & (along < length)])
        if np.diff([ARROW_END_GAP, *on_axis, length - ARROW_END_GAP]).max() < 0.2:
            stray &= (across > ARROW_HALF_WIDTH) | (along < 0) | (along > length + ARROW_HALF_WIDTH)
    return bool(stray.sum() <= MAX_STRAY_FRACTION * len(points))
