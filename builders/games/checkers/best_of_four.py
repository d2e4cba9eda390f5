"""Multiple choice: which of four moves loses no material."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.games.checkers.base import COUNTING, RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import Move
from zebra_cot.builders.games.checkers.commentary import Commentary
from zebra_cot.builders.games.checkers.options import has_options, sample_options, try_option
from zebra_cot.builders.games.checkers.playouts import quiet_positions
from zebra_cot.builders.games.checkers.search import gain
from zebra_cot.builders.levels import by_level, require
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import option_lines, pick


@dataclass(frozen=True)
class BestOfFourParameters:
    """`traps` are wrong options that offer no piece, but lose to a shot."""

    traps: int
    max_pictures: int

    def __post_init__(self) -> None:
        require(0 <= self.traps <= 2, "traps must be 0, 1 or 2.")
        fewest = 10 + 4 * self.traps
        require(self.max_pictures >= fewest, f"max_pictures must be at least {fewest}.")


@register_task
class BestOfFour(CheckersTask):
    """Choose the move, of four, that loses nothing once the forced captures are played out."""

    name = "best_of_four"
    answer_type = "choice"

    def parameters(self, level: int) -> BestOfFourParameters:
        return BestOfFourParameters(by_level(level, 0, 1, 2), by_level(level, 14, 20, 26))

    def sample(self, rng: Random, parameters: BestOfFourParameters, split: str) -> State:
        traps, max_pictures = parameters.traps, parameters.max_pictures

        def sample_from_game() -> State | None:
            for position in quiet_positions(rng):
                if not has_options(position, traps):
                    continue
                state = {"fen": position.fen()}
                if split != "train" and not self.belongs(state, split):
                    continue
                if options := sample_options(rng, position, traps, max_pictures):
                    return {**state, "options": [str(move) for move in rng.sample(options, 4)]}
            return None

        return retry(sample_from_game)

    def choices(self, state: State) -> Sequence[str]:
        return list(state["options"])

    def answer(self, state: State) -> str:
        position, moves = position_of(state), _moves(state)
        return max(moves, key=lambda letter: gain(position, moves[letter]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        position, moves, answer = position_of(state), _moves(state), self.answer(state)
        mover, opponent = position.mover, position.opponent
        talk = Commentary(position, rng, style)
        talk.say_one(
            f"A move can look safe and still let {opponent} give up one piece for two, so I "
            "play the options out in turn.",
            "Captures are compulsory, so I can follow each option until the board is quiet.",
        )
        for letter in talk.examine(FOUR_LETTERS, answer):
            talk.say_one(
                f"Option {letter} is {moves[letter]}.", f"I try {letter}, {moves[letter]}."
            )
            talk.play_out(try_option(position, moves[letter]), then_offer=True)
            if letter == answer:
                break
            talk.say_one(f"So {letter} loses material.", f"That rules out {letter}.")
        talk.say_one(
            f"So {answer}, {moves[answer]}, loses nothing, and only one option does that.",
            f"{opponent} wins nothing against {moves[answer]}, so the best move is {answer}.",
        )
        ask = pick(
            rng,
            f"{mover} is to move. Three of these moves lose material. Which one does not?",
            f"Which is the only one of these moves that costs {mover} no material?",
        )
        offer = f"If the move leaves no capture, {opponent} may first offer a piece."
        text = f"{RULES} {ask} {COUNTING} {offer} Answer with a letter."
        board = talk.painter.draw(f"{mover} to move", position)
        return talk.explanation(board, f"{text}\n\n{option_lines(state['options'])}")


def _moves(state: State) -> dict[str, Move]:
    legal = {str(move): move for move in position_of(state).moves()}
    return {
        letter: legal[name] for letter, name in zip(FOUR_LETTERS, state["options"], strict=True)
    }
