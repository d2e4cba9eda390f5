"""The best of four moves in a real game, as Stockfish judges them."""

from collections.abc import Sequence
from random import Random

import chess
from chess.engine import SimpleEngine

from zebra_cot.builders import Explanation, State, Style
from zebra_cot.builders.games.chess.base import RealTask
from zebra_cot.builders.games.chess.best_move import HOW_TO_CHOOSE, examine_options, most_alike
from zebra_cot.builders.games.chess.commentary import effect, loose_pieces, play_out, tally
from zebra_cot.builders.games.chess.engine import DEPTH, Judgement, judge
from zebra_cot.builders.games.chess.lines import tempting
from zebra_cot.builders.games.chess.notation import net_points, played
from zebra_cot.builders.games.chess.picture import arrow
from zebra_cot.builders.games.chess.search import position_of, to_board, to_search
from zebra_cot.builders.games.chess.story import Story
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import capital, option_lines, pick

# In hundredths of a pawn: how far the best option must lead, and where a game counts as decided.
MARGIN, DECIDED = 150, 600
MATE_SCORE = 100_000
TRIES_JUDGED = 5


class EngineMove(RealTask):
    """Choose the best of four moves, by Stockfish's judgement."""

    name = "engine_move"
    answer_type = "choice"

    def pose(self, engine: SimpleEngine, board: chess.Board, rng: Random) -> State | None:
        """The best move must also keep more material, so that the lines show why it is best."""
        position = position_of(board)
        moves = [move for move in position.generate_moves() if move.promotion is None]
        tries = tempting(position, moves)
        if board.is_check() or len(tries) < len(FOUR_LETTERS):
            return None
        (first,) = judge(engine, board)
        key = to_search(board, first.moves[0])
        # Among three forcing moves, a quiet one would be the answer at a glance.
        if key not in tries or abs(_hundredths(first)) > DECIDED:
            return None
        alike = most_alike(position, key, [move for move in tries if move != key])
        options = [to_board(board, move) for move in (key, *alike[:TRIES_JUDGED])]
        judged = {entry.moves[0]: entry for entry in judge(engine, board, options)}
        best, *others = (judged[move] for move in options)
        rivals = [
            rival
            for rival in others
            if _hundredths(rival) <= _hundredths(best) - MARGIN
            and net_points(board, rival.moves) < net_points(board, best.moves)
        ]
        if len(rivals) < len(FOUR_LETTERS) - 1:
            return None
        chosen = rng.sample([best, *rivals[: len(FOUR_LETTERS) - 1]], len(FOUR_LETTERS))
        return {
            "fen": board.fen(),
            "move": best.moves[0].uci(),
            "options": [entry.moves[0].uci() for entry in chosen],
            "lines": [[move.uci() for move in entry.moves] for entry in chosen],
            "scores": [_hundredths(entry) for entry in chosen],
            "engine": {"name": engine.id.get("name"), "depth": DEPTH},
        }

    def choices(self, state: State) -> Sequence[str]:
        return list(state["options"])

    def answer(self, state: State) -> str:
        return FOUR_LETTERS[state["options"].index(state["move"])]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board = chess.Board(state["fen"])
        story = Story(board, rng, style)
        story.say(loose_pieces(board))
        for letter, move in examine_options(story, state):
            number, tried = FOUR_LETTERS.index(letter), played(board, move)
            line = [chess.Move.from_uci(uci) for uci in state["lines"][number]]
            story.show(tried, f"{letter}: {board.san(move)}", [arrow(m, "red") for m in line[1:2]])
            story.say(f"{capital(effect(board, move))}.")
            for reply in line[1:2]:
                story.say(f"{story.them} answers {tried.san(reply)} (red): {effect(tried, reply)}.")
                play_out(story, line, f"{letter}: ")
            story.say(tally(board, line))
            if not played(board, *line).is_checkmate():
                story.say(_assessment(story, state["scores"][number]))
        answer = f"{self.answer(state)}, {board.san(chess.Move.from_uci(state['move']))}"
        story.say(f"{story.us} comes out best with {answer}.", f"Of the four, I choose {answer}.")
        question = pick(rng, "Which of these moves is best?", "Which of these moves is strongest?")
        return story.finish(f"{question} {HOW_TO_CHOOSE}\n\n{option_lines(self.choices(state))}")


def _hundredths(judgement: Judgement) -> int:
    return judgement.score.score(mate_score=MATE_SCORE)


def _assessment(story: Story, score: int) -> str:
    if abs(score) < 50:
        return "The game is then about level."
    degree = "a little better" if abs(score) < 150 else "better" if abs(score) < 300 else "winning"
    return f"{story.us if score > 0 else story.them} is then {degree}."
