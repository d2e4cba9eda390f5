"""Samples the four options of `best_of_four`, so that their names do not reveal the answer."""

from functools import cache, lru_cache
from random import Random

from zebra_cot.builders.games.checkers.board import RAYS, Move, Position
from zebra_cot.builders.games.checkers.exchanges import Exchange, can_be_shown, play_out
from zebra_cot.builders.games.checkers.move_priors import MOVE_PRIORS, name_for_black
from zebra_cot.builders.games.checkers.search import loses_material

DISTRACTORS = 3
# The best move is usually quiet (it offers no piece), so "never offer a piece" would score well.
# Only this fraction of such problems is kept, by the number of traps, which are quiet too.
QUIET_KEEP_RATES = (0.3, 0.5, 1)


def try_option(position: Position, move: Move) -> Exchange:
    """The option works if it loses nothing."""
    return play_out(position, move, 0, then_offer=True)


def sample_options(
    rng: Random, position: Position, traps: int, max_pictures: int
) -> list[Move] | None:
    """The best move, then three distractors, or None if the position is rejected.

    Some moves are best far more often than others. Rejection sampling removes that bias: a set is
    accepted with probability min(prior) / prior(best), so that given only the four names, each is
    equally likely to be the answer.
    """
    priors = _priors(position.black_to_move, traps)
    tried = _pick(rng, position, traps)
    options = [exchange.move for exchange in tried]
    if not options or rng.random() * priors[options[0]] > min(priors[move] for move in options):
        return None
    refutations = {exchange.replies[-1].move for exchange in tried[1:]}
    if len(refutations) < DISTRACTORS or not can_be_shown(position, tried, max_pictures):
        return None
    # Further offers, which the question leaves out, must not change any verdict.
    return options if all(x.works != loses_material(position, x.move) for x in tried) else None


def has_options(position: Position, traps: int) -> bool:
    """Whether there are enough moves of each kind. This needs no search."""
    offers, quiet = _offers_and_quiet_moves(position, traps)
    return len(offers) >= DISTRACTORS - traps and len(quiet) >= traps


@cache
def _priors(black_to_move: bool, traps: int) -> dict[Move, float]:
    steps = (Move((at, to)) for (at, _), (to, _) in RAYS.items() if to)
    names = {move: name_for_black(str(move), black_to_move) for move in steps}
    return {move: MOVE_PRIORS[name][traps] for move, name in names.items() if name in MOVE_PRIORS}


@lru_cache(maxsize=1)
def _offers_and_quiet_moves(position: Position, traps: int) -> tuple[list[Move], list[Move]]:
    priors = _priors(position.black_to_move, traps)
    offers = [move for move in position.offers() if move in priors]
    return offers, [move for move in position.steps() if move in priors and move not in offers]


def _pick(rng: Random, position: Position, traps: int) -> list[Exchange]:
    """A move that loses no material, then three that do, or []."""
    offers, quiet = _offers_and_quiet_moves(position, traps)
    tried = [try_option(position, move) for move in rng.sample(offers, len(offers))]
    answers, losing = [x for x in tried if x.works], [x for x in tried if not x.works]
    if len(losing) < DISTRACTORS - traps or (
        not answers and rng.random() > QUIET_KEEP_RATES[traps]
    ):
        return []
    trapped: list[Exchange] = []
    for move in rng.sample(quiet, len(quiet)):
        if answers and len(trapped) >= traps:
            break
        exchange = try_option(position, move)
        (answers if exchange.works else trapped).append(exchange)
    if not answers or len(trapped) < traps:
        return []
    return [answers[0], *trapped[:traps], *losing[: DISTRACTORS - traps]]
