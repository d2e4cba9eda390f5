"""Exact searches. A limit of `moves` counts the attacker's own drops, the winning one included."""

from collections.abc import Sequence

from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import (
    Position,
    completing,
    playable,
    safe_drops,
    threatening,
)


def can_force_four(position: Position, moves: int) -> bool:
    """Whether the mover gets four within `moves` against every defence."""
    return _attack_succeeds(position.own, position.other, moves)


def drop_forces_four(position: Position, drop: int, moves: int) -> bool:
    """The same, for an attack that starts with `drop`."""
    own, other, _ = position
    if drop & position.wins:
        return True
    is_possible = moves > 1 and bool(drop & safe_drops(own, other))
    return is_possible and _defence_fails(other, own | drop, moves - 1)


def forcing_line(position: Position, moves: int) -> list[int]:
    """The shortest win in which every drop threatens four, with the blocks. Empty if none.

    The defender never has a choice that matters, so this one line proves the win.
    """
    line: list[int] = []
    while moves and (shorter := _threaten(position.own, position.other, moves)):
        line, moves = shorter, len(shorter) // 2
    return line


def forcing_line_from(position: Position, drop: int, moves: int) -> list[int]:
    """The same, for a line that starts with `drop` and takes two moves or more."""
    own, other, _ = position
    threats = completing(own | drop) & playable(own | other | drop)
    if not threats or not drop & safe_drops(own, other):
        return []
    block = threats & -threats
    if second := threats ^ block:
        return [drop, block, second & -second]
    rest = forcing_line(position.after(drop, block), moves - 1)
    return [drop, block, *rest] if rest else []


def still_wins(position: Position, line: Sequence[int]) -> bool:
    """Whether a forcing line that was found on another board works on this one, cell for cell."""
    for drop, block in zip(line[::2], line[1::2], strict=False):
        if not drop & safe_drops(position.own, position.other):
            return False
        if not block & position.after(drop).threats:
            return False
        position = position.after(drop, block)
    return bool(line[-1] & position.wins)


def _attack_succeeds(own: int, other: int, moves: int) -> bool:
    if completing(own) & playable(own | other):
        return True
    return moves > 1 and any(
        _defence_fails(other, own | drop, moves - 1) for drop in bits(safe_drops(own, other))
    )


def _defence_fails(own: int, other: int, moves: int) -> bool:
    """The defender is to move and has no four to complete, since the attacker drops safely."""
    drops = safe_drops(own, other)
    if not drops:
        return bool(playable(own | other))
    return moves > 1 and all(_attack_succeeds(other, own | drop, moves) for drop in bits(drops))


def _threaten(own: int, other: int, moves: int) -> list[int]:
    if wins := completing(own) & playable(own | other):
        return [wins & -wins]
    if moves > 1 and (drops := threatening(own, other)):
        for drop in bits(drops & safe_drops(own, other)):
            threats = completing(own | drop) & playable(own | other | drop)
            block = threats & -threats
            if second := threats ^ block:
                return [drop, block, second & -second]
            if rest := _threaten(own | drop, other | block, moves - 1):
                return [drop, block, *rest]
    return []
