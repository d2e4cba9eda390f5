"""Lichess puzzles whose given solution is deeper than our own searches."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from random import Random

import chess

from zebra_cot.builders import Explanation, State, Style
from zebra_cot.builders.games.chess.base import MoveAnswer, RealTask, move_state, unpack
from zebra_cot.builders.games.chess.checkmate import describe_flights
from zebra_cot.builders.games.chess.commentary import (
    describe_move,
    effect,
    loose_pieces,
    show_failure,
    tally,
)
from zebra_cot.builders.games.chess.lines import Line, failing_tries
from zebra_cot.builders.games.chess.motifs import find_motif
from zebra_cot.builders.games.chess.notation import net_points, pieces, plain_san, played, read_move
from zebra_cot.builders.games.chess.picture import arrow
from zebra_cot.builders.games.chess.search import forces_mate, gain, position_of, to_search
from zebra_cot.builders.games.chess.story import HOW_TO_ANSWER, Story
from zebra_cot.builders.registry import register_grading
from zebra_cot.builders.wording import listed, pick

DISTRACTORS = 2
# The deepest mate searched, both to verify the line and to accept alternative mates.
MATE_DEPTH = 3


class LichessPuzzleTask(MoveAnswer, RealTask):
    """Find the best move of a Lichess puzzle that is not a mate in one or two."""

    name = "lichess_puzzle"

    def state_for(self, board: chess.Board, line: Sequence[chess.Move]) -> State:
        """The distractors are tempting moves that clearly score worse than the solution."""
        position, key = position_of(board), to_search(board, line[0])
        mates, points = played(board, *line).is_checkmate(), net_points(board, line)
        is_proved = mates and len(line) < 2 * MATE_DEPTH and forces_mate(position, key, MATE_DEPTH)
        worse = (
            move
            for move in failing_tries(position)
            if move != key
            and (mates or gain(position, move) < points)
            and not (mates and forces_mate(position, move, MATE_DEPTH))
        )
        state = move_state(position, key, islice(worse, DISTRACTORS))
        return {**state, "mate_in": MATE_DEPTH if is_proved else None}

    def accepts(self, state: State, answer: str) -> bool:
        board = chess.Board(state["fen"])
        if (move := read_move(board, answer)) is None:
            return False
        if move.uci() == state["move"]:
            return True
        mates = played(board, *map(chess.Move.from_uci, state["line"])).is_checkmate()
        return mates and forces_mate(position_of(board), to_search(board, move), MATE_DEPTH)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board, key, candidates = unpack(state, rng)
        story = Story(board, rng, style)
        if board.is_check():
            story.say_one(f"{story.us} is in check from {pieces(board, board.checkers())}.")
        story.say_one(
            describe_flights(board, not board.turn) if state["mate_in"] else loose_pieces(board)
        )
        names = listed(plain_san(board, move) for move in candidates)
        story.say_one(f"I consider {names}.", f"I mark {names} for a closer look.")
        for move in story.distractors_before(candidates, key):
            show_failure(story, Line.best_after(board, move))
            story.say_one("I look for more.", f"{story.us} should have better.")
        _show_line(story, [chess.Move.from_uci(uci) for uci in state["line"]])
        if state["mate_in"]:
            story.say_one(f"No defence escapes, so {board.san(key)} forces mate in three.")
            question = f"{story.us} mates in three against any defence. What is the first move?"
        else:
            story.say_one(f"So I play {board.san(key)}.", f"{board.san(key)} is the move.")
            question = pick(rng, "Find the best move.", f"What is {story.us}'s best move?")
        return story.finish(f"{question} {HOW_TO_ANSWER}")


def _show_line(story: Story, line: Sequence[chess.Move]) -> None:
    """One picture for each of the solver's moves, with an arrow for the reply."""
    board, motif = story.board, find_motif(story.board, line)
    for number, (move, reply) in enumerate(zip_longest(line[::2], line[1::2])):
        name, result = board.san(move), played(board, move)
        if number:
            story.say_one(f"{story.us} goes on with {name}.", f"Then comes {name}.")
        if result.is_checkmate():
            story.draw_mate(result, name)
            return
        idea = None if number else motif
        arrows = [*(idea.arrows if idea else []), *([arrow(reply, "blue")] if reply else [])]
        story.draw(result, name, arrows)
        story.say_one(describe_move(board, move, idea))
        if reply:
            is_forced = result.legal_moves.count() == 1
            lead_in = f"{story.them}'s only legal move is" if is_forced else "The main line is"
            story.say_one(f"{lead_in} {result.san(reply)} (blue): {effect(result, reply)}.")
            board = played(result, reply)
    story.say_one(tally(story.board, line))


register_grading(LichessPuzzleTask())
