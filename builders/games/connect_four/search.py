"""Exact minimax searches. `moves` limits the attacker's drops, including the winning one."""

from collections.abc import Sequence

from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import (
    Position,
    playable,
    safe_drops,
    threatening,
    winning_cells,
)


def can_force_four(position: Position, moves: int) -> bool:
    """Whether the mover gets four within `moves` against every defence."""
    return _attack_succeeds(position.own, position.other, moves)


def drop_forces_four(position: Position, drop: int, moves: int) -> bool:
    """Like `can_force_four`, for an attack that starts with `drop`."""
    own, other, _ = position
    if drop & position.wins:
        return True
    is_possible = moves > 1 and bool(drop & safe_drops(own, other))
    return is_possible and _defence_fails(other, own | drop, moves - 1)


def wins_by_threats(position: Position, moves: int) -> bool:
    """Whether consecutive threats win. This is `threats.search_threats` without its record."""
    own, other, _ = position
    return bool(position.wins) or (moves > 1 and _threats_succeed(own, other, moves))


def still_wins(position: Position, line: Sequence[int]) -> bool:
    """Whether a forcing line from another position also wins here, with the same cells."""
    for drop, block in zip(line[::2], line[1::2], strict=False):
        if not drop & safe_drops(position.own, position.other):
            return False
        if not block & position.after(drop).threats:
            return False
        position = position.after(drop, block)
    return bool(line[-1] & position.wins)


def _attack_succeeds(own: int, other: int, moves: int) -> bool:
    if winning_cells(own) & playable(own | other):
        return True
    return moves > 1 and any(
        _defence_fails(other, own | drop, moves - 1) for drop in bits(safe_drops(own, other))
    )


def _defence_fails(own: int, other: int, moves: int) -> bool:
    """`own` is the defender, to move. It has no win, as the attacker plays only safe drops."""
    drops = safe_drops(own, other)
    if not drops:
        return bool(playable(own | other))
    return moves > 1 and all(_attack_succeeds(other, own | drop, moves) for drop in bits(drops))


def _threats_succeed(own: int, other: int, moves: int) -> bool:
    """`own` has no win at once, and at least two moves."""
    if drops := threatening(own, other):
        for drop in bits(drops & safe_drops(own, other)):
            cells = winning_cells(own | drop)
            threats = cells & playable(own | other | drop)
            # A second threat wins, and so does a winning cell above the block.
            if threats & (threats - 1) or cells & threats << 1:
                return True
            if moves > 2 and _threats_succeed(own | drop, other | threats, moves - 1):
                return True
    return False
