"""Multiple choice: which of four moves wins material. The trace plays out each one."""

from collections.abc import Iterable
from operator import ne
from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.games.chess.base import ChessTask, ChoiceAnswer
from zebra_cot.builders.games.chess.commentary import loose_pieces, show_failure, show_success
from zebra_cot.builders.games.chess.lines import Line, failing_tries, is_robust, unique_win
from zebra_cot.builders.games.chess.notation import plain_san
from zebra_cot.builders.games.chess.search import CRITERION, Position, after, taken, to_board
from zebra_cot.builders.games.chess.story import Story
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import listed, option_lines, pick

DISTRACTORS = len(FOUR_LETTERS) - 1
HOW_TO_CHOOSE = (
    "Each option gives the squares that a piece moves from and to. Answer with a letter."
)
# The length of the winning line, in plies.
LINE_LENGTHS = {"easy": range(2, 3), "medium": range(3, 5), "hard": range(3, 8)}


@register_task
class BestMove(ChoiceAnswer, ChessTask):
    """Choose the move, of four that look promising, that wins material.

    Options are in UCI. SAN would allow guessing without the board, since a pawn's capture is sound
    far more often than a queen's.
    """

    name = "best_move"

    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        """Easy: a piece can be taken. Medium: a check or exchange. Hard: a quiet move."""

        def fits_difficulty(move: Move) -> bool:
            is_capture, is_check = _move_flags(position, move)
            if difficulty == "easy":
                return is_capture
            return (is_capture or is_check) == (difficulty == "medium")

        best = unique_win(position, fits_difficulty, plain_captures=difficulty == "easy")
        if best is None or best.promotion is not None:
            return None
        board = chess.Board(position.fen())
        line = Line.best_after(board, to_board(board, best))
        if len(line.moves) not in LINE_LENGTHS[difficulty] or not is_robust(board, line):
            return None
        distractors = by_similarity(position, best, failing_tries(position))[:DISTRACTORS]
        if len(distractors) < DISTRACTORS:
            return None
        options = [to_board(board, move).uci() for move in (best, *distractors)]
        shuffled = rng.sample(options, len(options))
        return {"fen": board.fen(), "move": options[0], "options": shuffled}

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board = chess.Board(state["fen"])
        story = Story(board, rng, style)
        story.say_one(loose_pieces(board))
        for letter, move in examine_options(story, state):
            line = Line.best_after(board, move)
            if move.uci() == state["move"]:
                show_success(story, line, f"{letter}: ")
                if letter != FOUR_LETTERS[-1]:
                    story.say_one(
                        f"{letter} works, but I check the rest.", "I still compare the rest."
                    )
            else:
                show_failure(story, line, f"{letter}: ")
                story.say_one(
                    f"{letter} wins nothing.", f"So {letter} is out.", f"That rules out {letter}."
                )
        answer = f"{self.answer(state)}, {board.san(chess.Move.from_uci(state['move']))}"
        story.say_one(f"Only {answer}, wins material.", f"Of the four, the best is {answer}.")
        question = pick(
            rng,
            "Only one of these moves wins material. Which?",
            "Which of these moves is best? Just one of them wins material.",
        )
        options = option_lines(self.choices(state))
        return story.finish(f"{question} {HOW_TO_CHOOSE}\n\n{CRITERION}\n\n{options}")


def by_similarity(position: Position, best: Move, tries: Iterable[Move]) -> list[Move]:
    """Sort `tries` so that those that capture and check just as `best` does come first.

    Ties go to knight moves, then diagonal moves, then straight ones. Winning moves are that common
    in that order, and an option's squares reveal its type.
    """
    flags = _move_flags(position, best)
    plain = [move for move in tries if move.promotion is None]
    return sorted(plain, key=lambda m: [*map(ne, _move_flags(position, m), flags), _move_type(m)])


def examine_options(story: Story, state: State) -> Iterable[tuple[str, chess.Move]]:
    """Announce each option, and yield it with its letter."""
    moves = [chess.Move.from_uci(option) for option in state["options"]]
    names = listed(
        f"{plain_san(story.board, move)} ({FOUR_LETTERS[n]})" for n, move in enumerate(moves)
    )
    story.say_one(f"On the board, the options are {names}.", f"I mark the four moves: {names}.")
    for move in story.examine_moves(moves, chess.Move.from_uci(state["move"]), FOUR_LETTERS):
        letter, name = FOUR_LETTERS[moves.index(move)], plain_san(story.board, move)
        story.say_one(
            f"Option {letter} is {name}.", f"I try {letter}, {name}.", f"Now {letter}: {name}."
        )
        yield letter, move


def _move_type(move: Move) -> int:
    """0 for a knight's move, 1 along a diagonal and 2 along a rank or file."""
    start, end = (str(square) for square in (move.from_square, move.to_square))
    across, along = (abs(ord(a) - ord(b)) for a, b in zip(start, end, strict=True))
    return 0 if across * along == 2 else 1 if across == along else 2


def _move_flags(position: Position, move: Move) -> tuple[bool, bool]:
    """Whether a move captures, and whether it checks."""
    return taken(position, move) > 0, bool(after(position, move).checkers())
