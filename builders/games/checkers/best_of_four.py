"""Multiple choice: which of four moves wins the most material."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.games.checkers.base import COUNTING, RULES, CheckersTask, position_of
from zebra_cot.builders.games.checkers.board import Move
from zebra_cot.builders.games.checkers.commentary import Commentary
from zebra_cot.builders.games.checkers.options import best_offer_line, sample_options
from zebra_cot.builders.games.checkers.playouts import quiet_positions
from zebra_cot.builders.games.checkers.search import gain, main_line
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import listed, option_lines, pick


@register_task
class BestOfFour(CheckersTask):
    """Choose the move, of four, that does best once the forced captures are played out."""

    name = "best_of_four"
    answer_type = "choice"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def sample_from_game() -> State | None:
            for position in quiet_positions(rng):
                state = {"fen": position.fen()}
                if split != "train" and not self.belongs(state, split):
                    continue
                if options := sample_options(rng, position, difficulty):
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
        gains = {letter: gain(position, move) for letter, move in moves.items()}
        talk = Commentary(position, rng, style)
        talk.say_one(
            "No option takes anything at once, so they differ in what they allow.",
            f"A move can look safe and still let {opponent} give up one piece for two, so I "
            "play each of them out.",
            "Captures are compulsory, so each option can be followed until the board is quiet.",
        )
        for letter in talk.examine(FOUR_LETTERS, answer):
            move = moves[letter]
            talk.say_one(f"Option {letter} is {move}.", f"I try {letter}, {move}.")
            line = main_line(position, move)
            talk.play_out(f"Option {letter}", line)
            if len(line) == 1:
                _explain_quiet_move(talk, letter, move)
            talk.say(f"So {letter} scores {_signed(gains[letter])}.")
        scores = listed(f"{_signed(gains[letter])} for {letter}" for letter in FOUR_LETTERS)
        talk.say(f"The counts are {scores}, so {answer}, {moves[answer]}, is best.")
        ask = pick(
            rng,
            f"{mover} is to move. Which of these four moves does best in material?",
            f"Which of these four moves leaves {mover}, who is to play, best off in pieces?",
        )
        text = f"{ask} {COUNTING} Answer with a letter.\n\n{RULES}"
        board = talk.painter.draw(f"{mover} to move", position)
        return talk.explanation(board, f"{text}\n\n{option_lines(state['options'])}")


def _explain_quiet_move(talk: Commentary, letter: str, move: Move) -> None:
    opponent, line = talk.position.opponent, best_offer_line(talk.position, move)
    if not line:
        talk.say(f"{opponent} has no capture and no way to force one.")
        return
    offers = talk.position.after(move).offers()
    talk.say(
        f"{opponent} has nothing to take, but could offer a piece with {listed(offers, 'or')}."
    )
    talk.say(f"I follow {line[0]}, since no other does better." if offers[1:] else "I follow that.")
    talk.play_out(f"Option {letter}", [move, *line], announced=2)
    talk.say(f"{opponent} gains nothing by that, and may as well stop after {move}.")


def _moves(state: State) -> dict[str, Move]:
    legal = {str(move): move for move in position_of(state).moves()}
    return {
        letter: legal[name] for letter, name in zip(FOUR_LETTERS, state["options"], strict=True)
    }


def _signed(count: int) -> str:
    return f"{count:+}" if count else "0"
