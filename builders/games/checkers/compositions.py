"""Positions composed for their captures, since games seldom hold more than a double jump."""

from random import Random

from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import (
    BOARD,
    CROWNING_ROWS,
    DOWN,
    NUMBERS,
    RAYS,
    UP,
    Position,
    mask_of,
)

TOP_ROW = mask_of(range(1, 5))
BOTTOM_ROW = CROWNING_ROWS ^ TOP_ROW
# A man crosses the board in three jumps.
MOST_JUMPS_OF_A_MAN = 3
MOST_PIECES = 12


def composed(rng: Random, jumps: int) -> Position | None:
    """Two runs and a single jump are laid out, and bystanders add forks and dead ends to them."""
    own = other = kings = landings = 0
    for length in (jumps, rng.randint(max(1, jumps - 2), jumps - 1), 1):
        is_king = length > MOST_JUMPS_OF_A_MAN or rng.random() < 0.15
        run = _run(rng, length, DOWN + UP if is_king else DOWN, own, other, landings)
        if run is None:
            return None
        start, other, landings = run
        own, kings = own | start, kings | (start if is_king else 0)
    if other.bit_count() > MOST_PIECES:
        return None
    free = list(bits(BOARD & ~(own | other | landings)))
    rng.shuffle(free)
    for square in free[: min(rng.randint(1, 4), MOST_PIECES - other.bit_count())]:
        other |= square
    own |= sum(free[4 : 4 + rng.randint(2, 4)])
    kings |= own & BOTTOM_ROW | other & TOP_ROW
    position = Position(own, other, kings, True)
    return rng.choice((position, position.turned()))


def _run(
    rng: Random, length: int, steps: tuple[int, ...], own: int, other: int, landings: int
) -> tuple[int, int, int] | None:
    """A start for a black piece, with the white pieces and landing squares that its run adds to."""
    starts = [at for at in NUMBERS if not at & (own | other | landings)]
    # A man needs two rows for each jump.
    starts = [at for at in starts if steps != DOWN or NUMBERS[at] <= 32 - 8 * length]
    if not starts:
        return None
    at = start = visited = rng.choice(starts)
    for _ in range(length):
        jumps = [
            (over, landing)
            for over, landing in (RAYS[at, step] for step in steps)
            if landing and not landing & (own | other | visited) and not over & (own | landings)
        ]
        if not jumps:
            return None
        over, at = rng.choice(jumps)
        other, visited = other | over, visited | at
    return start, other, landings | visited ^ start
