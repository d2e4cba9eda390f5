"""Chooses what a trace shows: tempting moves, and the principal variations of the search."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import chess
from cozy_chess import Move

from zebra_cot.builders.games.chess.playouts import move_scores
from zebra_cot.builders.games.chess.search import (
    CAPTURE_PLIES,
    MATE,
    WINNING_GAIN,
    Position,
    after,
    all_moves,
    can_mate,
    captures,
    gain,
    material,
    mates_by_checks,
    position_of,
    taken,
    to_search,
    value,
    wins,
)
from zebra_cot.builders.games.chess.tactical_moves import tactical_moves

CHECK_BONUS = 3
MAX_MATING_CHECKS = 4
# The largest material imbalance allowed. Beyond it, a gain is just a recapture or is irrelevant.
MAX_IMBALANCE = 2


@dataclass(frozen=True)
class Line:
    """Moves from a position, and the points that they win for the side that starts."""

    moves: tuple[chess.Move, ...]
    gain: int

    @classmethod
    def best_after(cls, board: chess.Board, move: chess.Move) -> Self:
        """The principal variation after `move`. Ties go to the shortest, most natural line."""
        position, first = position_of(board), to_search(board, move)
        result = gain(position, first)
        rest = _continuation(after(position, first), -taken(position, first), -result, 1)
        scratch = board.copy(stack=False)
        return cls(tuple(scratch.push_uci(str(step)) for step in (first, *rest)), result)


def futile_recapture(board: chess.Board, line: Line) -> tuple[chess.Move, ...]:
    """The best recapture after a line's last capture, with its refutation, or ().

    A line stops when neither side can gain more, so an unplayed recapture would look like an
    oversight.
    """
    end = board.copy(stack=False)
    for move in line.moves:
        was_capture = end.is_capture(move)
        end.push(move)
    position, target = position_of(end), chess.square_name(line.moves[-1].to_square)
    # The first move and its reply are not part of the exchange.
    plies = CAPTURE_PLIES + 2 - len(line.moves) - 1
    results = {
        move: value(after(position, move), -points, plies=plies)
        for points, move in (captures(position) if was_capture and plies > 0 else ())
        if str(move.to_square) == target
    }
    if not results or end.is_check():
        return ()
    best = min(results, key=results.__getitem__)
    rest = _continuation(after(position, best), -taken(position, best), results[best], 0, plies)
    return tuple(end.push_uci(str(step)) for step in (best, *rest))


def tempting(position: Position, moves: Iterable[Move]) -> list[Move]:
    """Those of `moves` that capture, check or threaten, the most promising first."""
    scores, baseline = {}, value(position)
    for move in moves:
        child, points = after(position, move), taken(position, move)
        after_null = child.null_move()
        if after_null is None:
            threat = CHECK_BONUS
        else:
            # Count only new threats, not captures that were already available.
            threat = min(onward, 5) if (onward := value(after_null)) > baseline else 0
        if points or threat >= WINNING_GAIN:
            # Penalise a move that simply hangs a piece.
            scores[move] = points + threat - 0.6 * min(max(value(child, -points), 0), 12)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def failing_tries(position: Position) -> list[Move]:
    """The tempting moves that win nothing."""
    moves = tempting(position, position.generate_moves())
    return [move for move in moves if not wins(position, move, 1)]


def unique_win(
    position: Position, wanted: Callable[[Move], bool], plain_captures: bool = False
) -> Move | None:
    """The unique move that wins material, if it passes `wanted` and there is no quick mate."""
    if position.checkers() or abs(material(position)) > MAX_IMBALANCE:
        return None
    tries = filter(wanted, tactical_moves(position, plain_captures))
    key = next((move for move in tries if wins(position, move)), None)
    if key is None or any(wins(position, m) for m in position.generate_moves() if m != key):
        return None
    return None if _has_quick_mate(position) else key


def is_robust(board: chess.Board, line: Line) -> bool:
    """Whether the gain is not a mate, and survives a deeper search from the line's end.

    This removes wins that are only a horizon effect of CRITERION's fixed depth.
    """
    if line.gain == MATE:
        return False
    position, lead = position_of(board), 0
    scratch = board.copy(stack=False)
    for move in line.moves if len(line.moves) % 2 else line.moves[:-1]:
        step = to_search(scratch, move)
        position, lead = after(position, step), -lead - taken(position, step)
        scratch.push(move)
    kept = -value(position, lead, -WINNING_GAIN, 1 - WINNING_GAIN, free_plies=2)
    return kept >= WINNING_GAIN and not _has_quick_mate(position)


def _has_quick_mate(position: Position) -> bool:
    return can_mate(position, 2) or mates_by_checks(position, MAX_MATING_CHECKS)


def _continuation(
    position: Position, lead: int, result: int, free_plies: int, plies: int = CAPTURE_PLIES
) -> list[Move]:
    """The principal variation from `lead` to the known minimax value `result`."""
    must_move = free_plies or position.checkers()
    if not plies or (lead == result and not must_move):
        return []
    onward = plies if free_plies else plies - 1
    lines = []
    for points, move in all_moves(position) if must_move else captures(position):
        child = after(position, move)
        if value(child, -lead - points, -result, 1 - result, 0, onward) <= -result:
            lines.append([move, *_continuation(child, -lead - points, -result, 0, onward)])
    score = dict(move_scores(position)) if len(lines) > 1 else {}
    return min(lines, key=lambda line: (len(line), -score.get(line[0], 0)), default=[])
