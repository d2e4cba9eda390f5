"""Find the shot: the one sacrifice that wins material, among all moves that offer a piece."""

from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.games.checkers.base import COUNTING, RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import Move, Position
from zebra_cot.builders.games.checkers.commentary import Commentary
from zebra_cot.builders.games.checkers.exchanges import Exchange, can_be_shown, play_out
from zebra_cot.builders.games.checkers.playouts import quiet_positions
from zebra_cot.builders.games.checkers.search import wins_material
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.wording import listed, pick

MAX_PICTURES = 20


@dataclass(frozen=True)
class ShotParameters:
    """`shot_moves` counts the moves of both sides that prove the shot, in all its branches."""

    offers: Range
    shot_moves: Range

    def __post_init__(self) -> None:
        # With fewer offers, there are too few distinct identities to fill held-out splits.
        require(3 <= self.offers.low <= 6, "offers must start at 3, 4, 5 or 6.")
        low, high = self.shot_moves
        require(low <= 6 and high >= 3, "shot_moves must include a number from 3 to 6.")


@register_task
class ForcedShot(CheckersTask):
    """Find the only move that gives up a piece to win more back by force."""

    name = "forced_shot"
    answer_type = "draughts_move"

    def parameters(self, level: int) -> ShotParameters:
        return ShotParameters(
            offers=by_level(level, Range(3, 4), Range(5, 6), Range(4, 6)),
            shot_moves=by_level(level, Range(3, 4), Range(3, 4), Range(5, 9)),
        )

    def sample(self, rng: Random, parameters: ShotParameters, split: str) -> State:
        def sample_from_game() -> State | None:
            for position in quiet_positions(rng):
                offers = sorted(position.offers())
                if not parameters.offers.low <= len(offers) <= parameters.offers.high:
                    continue
                state = {"fen": position.fen()}
                if _has_one_shot(position, offers, parameters) and self.belongs(state, split):
                    return state
            return None

        return retry(sample_from_game)

    def answer(self, state: State) -> str:
        position = position_of(state)
        return next(str(move) for move in position.offers() if wins_material(position, move))

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(position_of(state).moves())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position, answer = position_of(state), self.answer(state)
        mover, opponent = position.mover, position.opponent
        offers = {str(move): move for move in sorted(position.offers())}
        talk = Commentary(position, rng, style)
        talk.say_one(
            "Only a move that offers a piece starts an exchange. "
            f"The moves that force a capture are {listed(offers)}.",
            f"{mover} has nothing to take yet, so a win has to start with an offer, which "
            f"dictates {opponent}'s reply. The offers are {listed(offers)}.",
            f"A shot gives up a piece to drag an enemy piece where it is wanted. {mover} can "
            f"force a capture with {listed(offers, 'or')}.",
        )
        for name in talk.examine(list(offers), answer):
            talk.say_one(f"I try {name}.", f"Suppose {mover} plays {name}.")
            talk.play_out(play_out(position, offers[name], 1))
            if name == answer:
                break
            talk.say_one(f"So {name} wins nothing.", f"I discard {name}.")
        talk.say_one(
            f"{opponent} could not avoid the loss, so the shot is {answer}.",
            f"So {answer} wins material by force.",
        )
        ask = pick(
            rng,
            f"{mover} is to move, and exactly one move wins material by force. Which is it?",
            f"{mover} to move has a shot. Which is the only move that wins more than it loses?",
        )
        form = "Answer with two square numbers joined by a hyphen."
        board = talk.painter.draw(f"{mover} to move", position)
        return talk.explanation(board, f"{RULES} {ask} {COUNTING} {form}")


def _has_one_shot(position: Position, offers: list[Move], parameters: ShotParameters) -> bool:
    tried: list[Exchange] = []
    for move in offers:
        tried.append(play_out(position, move, 1))
        if tried[-1].works:
            break
    shot, (low, high) = tried[-1], parameters.shot_moves
    return (
        shot.works
        and low <= shot.size <= high
        and can_be_shown(position, tried, MAX_PICTURES)
        and not any(play_out(position, move, 1).works for move in offers[len(tried) :])
        # Further offers, which the question leaves out, must not change the answer.
        and all(wins_material(position, move) == (move == shot.move) for move in offers)
    )
