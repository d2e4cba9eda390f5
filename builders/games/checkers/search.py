"""Exact alpha-beta search over forcing play, scored in pieces.

Captures are compulsory. A player who has none may stand pat, or offer a piece to force one.
`offers` is the number of offers left, for both sides together.
"""

from zebra_cot.builders.games.checkers.board import Move, Position

# The offers allowed after the move being evaluated. Traces follow fewer, and a problem is kept only
# if this deeper search agrees with its trace.
LATER_OFFERS = 2
MAX_PIECES = 12


def gain(position: Position, move: Move, offers: int = LATER_OFFERS) -> int:
    """The mover's net gain in pieces from `move` and the best forcing play after it."""
    return -_alpha_beta(position.after(move), offers, -MAX_PIECES, MAX_PIECES) - position.lead


def wins_material(position: Position, move: Move, offers: int = LATER_OFFERS) -> bool:
    """Whether `gain` is positive, by a null-window search, which is faster."""
    level = -position.lead
    return _alpha_beta(position.after(move), offers, level - 1, level) < level


def loses_material(position: Position, move: Move, offers: int = LATER_OFFERS) -> bool:
    level = -position.lead
    return _alpha_beta(position.after(move), offers, level, level + 1) > level


def _alpha_beta(position: Position, offers: int, alpha: int, beta: int) -> int:
    """Fail-hard negamax: the mover's final lead in pieces, clamped to [alpha, beta]."""
    moves = position.captures()
    if not moves:
        alpha = max(alpha, position.lead)
        if alpha >= beta or not offers:
            return min(alpha, beta)
        moves, offers = position.offers(), offers - 1
    for move in moves:
        alpha = max(alpha, -_alpha_beta(position.after(move), offers, -beta, -alpha))
        if alpha >= beta:
            return beta
    return alpha
