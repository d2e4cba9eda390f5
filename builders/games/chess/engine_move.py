"""Multiple choice: the best of four moves in a real game, according to Stockfish."""

from random import Random

import chess
from chess.engine import SimpleEngine

from zebra_cot.builders import Explanation, State, Style
from zebra_cot.builders.games.chess.base import HOW_TO_CHOOSE, ChoiceAnswer, RealTask
from zebra_cot.builders.games.chess.best_move import DISTRACTORS, examine_options
from zebra_cot.builders.games.chess.commentary import effect, tally
from zebra_cot.builders.games.chess.diagrams import EXPECTED_REPLY, Diagram, MovesMarked
from zebra_cot.builders.games.chess.engine import DEPTH, EngineLine, analyse
from zebra_cot.builders.games.chess.notation import line_san, net_points, open_san, played
from zebra_cot.builders.games.chess.story import Story
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import capital, option_lines, pick

# In centipawns: the best option's minimum lead, and the score beyond which a game is decided.
MARGIN, DECIDED = 150, 600
MATE_SCORE = 100_000
MAX_ANALYSED = 5


class EngineMove(ChoiceAnswer, RealTask):
    """Choose the best of four moves, by Stockfish's judgement."""

    name = "engine_move"

    def pose(self, engine: SimpleEngine, board: chess.Board, rng: Random) -> State | None:
        """The best move must also come out ahead in material, so that the pictures show why."""
        tries = [x for x in board.legal_moves if any(_signs(board, x)) and not x.promotion]
        if board.is_check() or len(tries) < len(FOUR_LETTERS):
            return None
        (first,) = analyse(engine, board)
        key = first.moves[0]
        # A quiet move among three forcing distractors would be an obvious answer.
        if key not in tries or abs(_centipawns(first)) > DECIDED:
            return None
        signs = _signs(board, key)
        alike = sorted((x for x in tries if x != key), key=lambda x: _signs(board, x) != signs)
        options = [key, *alike[:MAX_ANALYSED]]
        analysed = {entry.moves[0]: entry for entry in analyse(engine, board, options)}
        best, *others = (analysed[move] for move in options)
        distractors = [
            distractor
            for distractor in others
            if _centipawns(distractor) <= _centipawns(best) - MARGIN
            and net_points(board, distractor.moves) < net_points(board, best.moves)
        ]
        if len(distractors) < DISTRACTORS:
            return None
        chosen = rng.sample([best, *distractors[:DISTRACTORS]], len(FOUR_LETTERS))
        return {
            "fen": board.fen(),
            "move": best.moves[0].uci(),
            "options": [entry.moves[0].uci() for entry in chosen],
            "lines": [[move.uci() for move in entry.moves] for entry in chosen],
            "scores": [_centipawns(entry) for entry in chosen],
            "engine": {"name": engine.id.get("name"), "depth": DEPTH},
        }

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        story = Story(state["fen"], rng, style)
        board = story.board
        story.say_one("I play each option out.", "I follow the main line of each option.")
        for letter, move in examine_options(story, state):
            number, tried = FOUR_LETTERS.index(letter), played(board, move)
            line = [chess.Move.from_uci(uci) for uci in state["lines"][number]]
            story.announce(move, "look for the reply")
            story.draw(
                MovesMarked(tried, EXPECTED_REPLY, line[1:2]) if line[1:] else Diagram(tried)
            )
            story.say(f"{capital(effect(board, move))}.")
            for reply in line[1:2]:
                story.say(f"With {open_san(tried, reply)}, {effect(tried, reply)}.")
                story.say(f"I play on with {line_san(tried, line[1:])}.")
                story.draw(Diagram(played(board, *line)))
            story.say_one(tally(board, line))
            if not played(board, *line).is_checkmate():
                story.say_one(_assessment(story, state["scores"][number]))
        answer = f"{self.answer(state)}, {board.san(chess.Move.from_uci(state['move']))}"
        story.say_one(
            f"{story.us} comes out best with {answer}.", f"Of the four, I choose {answer}."
        )
        question = pick(rng, "Which of these moves is best?", "Which of these moves is strongest?")
        return story.finish(f"{question} {HOW_TO_CHOOSE}\n\n{option_lines(self.choices(state))}")


def _signs(board: chess.Board, move: chess.Move) -> tuple[bool, bool]:
    """What SAN shows of a move: whether it captures, and whether it checks."""
    return board.is_capture(move), board.gives_check(move)


def _centipawns(line: EngineLine) -> int:
    return line.score.score(mate_score=MATE_SCORE)


def _assessment(story: Story, score: int) -> str:
    if abs(score) < 50:
        return "The game is then about level."
    degree = "a little better" if abs(score) < 150 else "better" if abs(score) < 300 else "winning"
    return f"{story.us if score > 0 else story.them} is then {degree}."
