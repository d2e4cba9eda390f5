"""Random playouts by two weak players, which supply the positions."""

from collections.abc import Iterator
from random import Random

from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import (
    FULL_COLUMN,
    STRIDE,
    Position,
    coords,
    playable,
    safe_drops,
    winning_cells,
)

# The sampling weight of each column.
COLUMN_WEIGHTS = (2, 3, 4, 5, 4, 3, 2)
WEIGHTED_COLUMNS = [
    FULL_COLUMN << column * STRIDE
    for column, weight in enumerate(COLUMN_WEIGHTS)
    for _ in range(weight)
]
# Earlier positions repeat across games, and later ones have few open columns.
MIN_DISCS, MAX_DISCS = 8, 28
MIN_OPEN_COLUMNS = 6


def quiet_positions(rng: Random) -> Iterator[tuple[list[int], Position]]:
    """One game's positions in which neither side can win at once, with the columns played.

    The players favour the centre, block every threat and never drop under a winning cell. They
    search no deeper.
    """
    own = other = 0
    history: list[int] = []
    while len(history) < MAX_DISCS and (safe := safe_drops(own, other)):
        drop = rng.choice(WEIGHTED_COLUMNS) & safe
        drop = drop or rng.choice([cell for column in WEIGHTED_COLUMNS if (cell := column & safe)])
        own, other = other, own | drop
        history.append(coords(drop)[0])
        if len(history) >= MIN_DISCS:
            drops = playable(own | other)
            if drops.bit_count() < MIN_OPEN_COLUMNS:
                return
            if not winning_cells(other) & drops:
                yield history.copy(), Position(own, other, len(history) % 2 == 0)


def continuations(
    rng: Random, history: list[int], position: Position
) -> Iterator[tuple[list[int], Position]]:
    """The quiet positions after one more safe drop by each side, in random order."""
    own, other, _ = position
    pairs = [
        (first, second)
        for first in bits(safe_drops(own, other))
        for second in bits(safe_drops(other, own | first))
    ]
    for pair in rng.sample(pairs, len(pairs)):
        after = position.after(*pair)
        if not after.threats and after.drops.bit_count() >= MIN_OPEN_COLUMNS:
            yield [*history, *(coords(drop)[0] for drop in pair)], after
