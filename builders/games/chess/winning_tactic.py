"""A fork, pin, skewer or other tactic that wins material by force."""

from functools import cache
from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.games.chess.base import MoveTask, move_state, unpack
from zebra_cot.builders.games.chess.commentary import loose_pieces, show_failure, show_success
from zebra_cot.builders.games.chess.lines import Line, failing_tries, is_robust, unique_win
from zebra_cot.builders.games.chess.motifs import find_motif
from zebra_cot.builders.games.chess.notation import plain_san
from zebra_cot.builders.games.chess.search import (
    CRITERION,
    WINNING_GAIN,
    Position,
    after,
    to_board,
    value,
    wins,
)
from zebra_cot.builders.games.chess.story import HOW_TO_ANSWER, Story
from zebra_cot.builders.wording import listed, pick

DISTRACTORS = {"easy": 1, "medium": 2, "hard": 3}


@register_task
class WinningTactic(MoveTask):
    """Find the fork, pin, skewer, discovered attack or attack on a defender that wins."""

    name = "winning_tactic"

    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        @cache
        def has_winning_capture() -> bool:
            return value(position, 0, WINNING_GAIN - 1, WINNING_GAIN) >= WINNING_GAIN

        def fits_difficulty(move: Move) -> bool:
            is_check = bool(after(position, move).checkers())
            difficulties = _difficulty(is_check, is_fork=True), _difficulty(is_check, is_fork=False)
            return difficulty in difficulties and not has_winning_capture()

        key = unique_win(position, fits_difficulty)
        if key is None:
            return None
        board = chess.Board(position.fen())
        line = Line.best_after(board, to_board(board, key))
        motif = find_motif(board, line.moves)
        is_check = board.gives_check(line.moves[0])
        if motif is None or _difficulty(is_check, motif.name == "fork") != difficulty:
            return None
        if not is_robust(board, line):
            return None
        distractors = failing_tries(position)[: DISTRACTORS[difficulty]]
        if len(distractors) < DISTRACTORS[difficulty]:
            return None
        return {**move_state(position, key, distractors), "motif": motif.name, "gain": line.gain}

    def solves(self, position: Position, move: Move) -> bool:
        return wins(position, move)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board, key, candidates = unpack(state, rng)
        story = Story(board, rng, style)
        names = listed(plain_san(board, move) for move in candidates)
        story.say_one(loose_pieces(board))
        story.say_one(
            f"I look at checks, captures and threats, and mark {names}.",
            f"A tactic starts with a forcing move, so I consider {names}.",
            f"The forcing moves that catch my eye are {names}.",
        )
        for move in story.distractors_before(candidates, key):
            show_failure(story, Line.best_after(board, move))
            story.say_one(
                f"So {board.san(move)} is not it.", "That will not do.", "I drop this idea."
            )
        show_success(story, Line.best_after(board, key))
        story.say_one(f"So {board.san(key)} wins material.", f"The tactic is {board.san(key)}.")
        question = pick(
            rng,
            f"Which move wins at least {WINNING_GAIN} points of material by force?",
            f"Find the tactic that wins {story.us} {WINNING_GAIN} points of material or more.",
        )
        return story.finish(f"{question} {HOW_TO_ANSWER}\n\n{CRITERION}")


def _difficulty(is_check: bool, is_fork: bool) -> str:
    """Players look for checks and forks first. An easy tactic is both, and a hard one neither."""
    return ("hard", "medium", "easy")[is_check + is_fork]
