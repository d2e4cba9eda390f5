"""Find the shot: the one sacrifice that wins material, among all moves that offer a piece."""

from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.games.checkers.base import COUNTING, RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import Move, Position
from zebra_cot.builders.games.checkers.commentary import Commentary
from zebra_cot.builders.games.checkers.playouts import quiet_positions
from zebra_cot.builders.games.checkers.search import main_line, net_gain, wins_material
from zebra_cot.builders.wording import listed, pick

# The number of offers. With fewer, there are too few distinct identities to fill held-out splits.
OFFER_COUNTS = {"easy": range(3, 5), "medium": range(5, 7), "hard": range(4, 7)}
MAX_PICTURES = 20


@register_task
class ForcedShot(CheckersTask):
    """Find the only move that gives up a piece to win more back by force."""

    name = "forced_shot"
    answer_type = "draughts_move"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def sample_from_game() -> State | None:
            for position in quiet_positions(rng):
                offers = position.offers()
                if len(offers) not in OFFER_COUNTS[difficulty]:
                    continue
                state = {"fen": position.fen()}
                # For a held-out split, the split hash is the cheapest rejection test.
                if split != "train" and not self.belongs(state, split):
                    continue
                if _difficulty(position, offers, deep=difficulty == "hard") == difficulty:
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
        offers = {str(move): move for move in position.offers()}
        talk = Commentary(position, rng, style)
        talk.say_one(
            f"After a move that offers nothing, {opponent} can stop the count at once. "
            f"The moves that force a capture are {listed(offers)}.",
            f"{mover} has nothing to take yet, so a win has to start with an offer, which "
            f"dictates {opponent}'s reply. The offers are {listed(offers)}.",
            f"A shot gives up a piece to drag an enemy piece where it is wanted. {mover} can "
            f"force a capture with {listed(offers, 'or')}.",
        )
        for name in talk.examine(list(offers), answer, shuffle=True):
            talk.say_one(f"I try {name}.", f"Suppose {mover} plays {name}.")
            talk.play_out(f"Trying {name}", main_line(position, offers[name]))
            if name == answer:
                talk.say_one(f"So {name} works.", f"{opponent} could not avoid that.")
            else:
                talk.say_one(f"So {name} wins nothing.", f"I discard {name}.")
        talk.say_one(f"The only offer that pays is {answer}.", f"The shot is {answer}.")
        ask = pick(
            rng,
            f"{mover} is to move, and exactly one move wins material by force. Which is it?",
            f"{mover} to move has a shot. Which is the only move that wins more than it loses?",
        )
        form = "Answer with the first move alone, as two square numbers joined by a hyphen."
        board = talk.painter.draw(f"{mover} to move", position)
        return talk.explanation(board, f"{ask} {COUNTING} {form}\n\n{RULES}")


def _difficulty(position: Position, offers: list[Move], *, deep: bool) -> str | None:
    """None unless exactly one offer wins. It is hard if it has gained nothing after 3 plies."""
    # A shallower search rejects most positions quickly.
    if not any(wins_material(position, move, int(deep)) for move in offers):
        return None
    lines = [main_line(position, move) for move in offers]
    shots = [line for line in lines if net_gain(line) > 0]
    if len(shots) != 1 or sum(map(len, lines)) > MAX_PICTURES:
        return None
    if net_gain(shots[0][:3]) <= 0:
        return "hard"
    return "easy" if len(offers) in OFFER_COUNTS["easy"] else "medium"
