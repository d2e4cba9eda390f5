"""Samples the four options of `best_of_four`, so that their names do not reveal the answer."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders.games.checkers.board import Move, Position
from zebra_cot.builders.games.checkers.move_priors import MOVE_PRIORS, name_for_black
from zebra_cot.builders.games.checkers.search import LATER_OFFERS, gain, loses_material, main_line
from zebra_cot.rows import DIFFICULTIES

DISTRACTORS = 3
# The number of traps: distractors that offer no piece but lose to a shot.
TRAPS = {"easy": 0, "medium": 1, "hard": 2}
# The best move is usually quiet (it offers no piece), so "never offer a piece" would score well.
# Only this fraction of such problems is kept. On hard, the quiet traps already defeat that guess.
QUIET_KEEP_RATE = {"easy": 0.3, "medium": 0.5, "hard": 1}
MAX_PICTURES = 20


def sample_options(rng: Random, position: Position, difficulty: str) -> list[Move] | None:
    """The best move, then three distractors, or None if the position is rejected.

    Some moves are best far more often than others. Rejection sampling removes that bias: a set is
    accepted with probability min(prior) / prior(best), so that given only the four names, each is
    equally likely to be the answer.
    """
    priors = {
        move: MOVE_PRIORS[name][DIFFICULTIES.index(difficulty)]
        for move in position.steps()
        if (name := name_for_black(str(move), position.black_to_move)) in MOVE_PRIORS
    }
    options = _pick(rng, position, list(priors), difficulty)
    if options is None or rng.random() * priors[options[0]] > min(priors[move] for move in options):
        return None
    return options if _makes_good_trace(position, options) else None


def _pick(rng: Random, position: Position, moves: list[Move], difficulty: str) -> list[Move] | None:
    """One of `moves` that loses no material, then three that score lower."""
    traps = TRAPS[difficulty]
    offers = [move for move in position.offers() if move in moves]
    quiet = [move for move in moves if move not in offers]
    if len(offers) < DISTRACTORS - traps or len(quiet) < traps:
        return None
    gains = {move: gain(position, move) for move in rng.sample(offers, len(offers))}
    best = max(gains, key=gains.__getitem__)
    worse = [move for move in offers if gains[move] < max(0, gains[best])]
    if len(worse) < DISTRACTORS - traps:
        return None
    # A quiet move never gains, so it is the answer only if every offer loses.
    needs_quiet = gains[best] < 0
    if needs_quiet and rng.random() > QUIET_KEEP_RATE[difficulty]:
        return None
    answers, trap_moves = [] if needs_quiet else [best], list[Move]()
    for move in rng.sample(quiet, len(quiet)):
        if answers and len(trap_moves) >= traps:
            break
        (trap_moves if loses_material(position, move) else answers).append(move)
    if not answers or len(trap_moves) < traps:
        return None
    return [answers[0], *trap_moves[:traps], *rng.sample(worse, DISTRACTORS - traps)]


def _makes_good_trace(position: Position, options: Sequence[Move]) -> bool:
    """Whether the distractors have different refutations and the trace fits MAX_PICTURES."""
    lines = [main_line(position, move) for move in options]
    refutations = {tuple(line[1:]) for line in lines[1:]}
    pictures = sum(map(len, lines)) + len(best_offer_line(position, options[0]))
    return len(refutations) == DISTRACTORS and pictures <= MAX_PICTURES


def best_offer_line(position: Position, move: Move) -> list[Move]:
    """The opponent's best offer after a quiet `move`, with its principal variation, or []."""
    position = position.after(move)
    offers = [] if position.captures() else position.offers()
    if not offers:
        return []
    offer = max(offers, key=lambda offer: gain(position, offer, LATER_OFFERS - 1))
    return main_line(position, offer, LATER_OFFERS - 1)
