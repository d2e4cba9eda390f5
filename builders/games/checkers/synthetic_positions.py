"""Synthetic positions with long captures. Real games seldom have more than a double jump."""

from random import Random

from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.board import (
    BOARD,
    CROWNING_ROWS,
    DOWN,
    JUMPS,
    SQUARES,
    UP,
    Position,
    mask_of,
)
from zebra_cot.builders.games.checkers.search import MAX_PIECES

TOP_ROW = mask_of(range(1, 5))
BOTTOM_ROW = CROWNING_ROWS ^ TOP_ROW
# A man crosses the board in three jumps.
MAX_MAN_JUMPS = 3


def sample_position(rng: Random, jumps: int) -> Position | None:
    """Lay out three jump sequences, then add random pieces, which create forks and dead ends.

    The sequences have `jumps` jumps, one or two fewer, and one. Returns None if they do not fit.
    """
    own = other = kings = landings = 0
    for length in (jumps, rng.randint(max(1, jumps - 2), jumps - 1), 1):
        is_king = length > MAX_MAN_JUMPS or rng.random() < 0.15
        run = _lay_out_jumps(rng, length, DOWN + UP if is_king else DOWN, own, other, landings)
        if run is None:
            return None
        start, other, landings = run
        own, kings = own | start, kings | (start if is_king else 0)
    if other.bit_count() > MAX_PIECES:
        return None
    free = list(bits(BOARD & ~(own | other | landings)))
    rng.shuffle(free)
    for square in free[: min(rng.randint(1, 4), MAX_PIECES - other.bit_count())]:
        other |= square
    own |= sum(free[4 : 4 + rng.randint(2, 4)])
    kings |= own & BOTTOM_ROW | other & TOP_ROW
    position = Position(own, other, kings, True)
    return rng.choice((position, position.flipped()))


def _lay_out_jumps(
    rng: Random, length: int, steps: tuple[int, ...], own: int, other: int, landings: int
) -> tuple[int, int, int] | None:
    """Lay out one black jump sequence. Returns its start, and `other` and `landings` updated."""
    # A man needs two rows for each jump.
    allowed = (SQUARES[33 - 8 * length] - 1) & BOARD if steps == DOWN else BOARD
    starts = bits(allowed & ~(own | other | landings))
    if not starts:
        return None
    at = start = visited = rng.choice(starts)
    for _ in range(length):
        jumps = [
            (over, landing)
            for over, landing in JUMPS[steps][at]
            if not landing & (own | other | visited) and not over & (own | landings)
        ]
        if not jumps:
            return None
        over, at = rng.choice(jumps)
        other, visited = other | over, visited | at
    return start, other, landings | visited ^ start
