"""Mate in one, solved by trying each check."""

from random import Random

import chess
from cozy_chess import Move

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.games.chess.base import MoveTask, move_state, unpack
from zebra_cot.builders.games.chess.checkmate import describe_flights, how_it_answers, king_of
from zebra_cot.builders.games.chess.lines import Line
from zebra_cot.builders.games.chess.notation import pieces, plain_san, played
from zebra_cot.builders.games.chess.picture import arrow
from zebra_cot.builders.games.chess.search import Position, checks, forces_mate, mating_moves
from zebra_cot.builders.games.chess.story import HOW_TO_ANSWER, Story
from zebra_cot.builders.wording import listed, pick

# The number of legal checks, by difficulty.
CHECKS = {"easy": range(2, 4), "medium": range(4, 6), "hard": range(6, 11)}


@register_task
class MateIn1(MoveTask):
    """Find the one check, among several, that is checkmate."""

    name = "mate_in_1"

    def is_promising(self, position: Position) -> bool:
        return len(checks(position)) >= 3

    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        mates = mating_moves(position, 1)
        if len(mates) != 1 or len(checks(position)) not in CHECKS[difficulty]:
            return None
        return self.state_for(position, mates[0])

    def state_for(self, position: Position, mate: Move) -> State:
        distractors = [move for move in checks(position) if not self.solves(position, move)]
        return move_state(position, mate, distractors[: CHECKS["hard"][-1] - 1])

    def solves(self, position: Position, move: Move) -> bool:
        return forces_mate(position, move, 1)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board, mate, candidates = unpack(state, rng)
        story = Story(board, rng, style)
        names = listed(plain_san(board, move) for move in candidates)
        story.say_one(describe_flights(board, not board.turn))
        story.say_one(
            f"A mate has to be a check, so I mark {names}.",
            f"Only a check can mate, and {story.us} can give one with {names}.",
            f"I look for checks, and find {names}.",
        )
        for move in story.distractors_before(candidates, mate):
            _refute(story, move)

        mated, name = played(board, mate), board.san(mate)
        king = king_of(mated, mated.turn)
        story.draw(mated, plain_san(board, mate), [(at, king, "green") for at in mated.checkers()])
        story.say_one(f"The king is in check from {pieces(mated, mated.checkers())}.")
        story.say_one(
            "I go through the squares around it.",
            "I mark what holds each square next to it.",
            f"Can {story.them} move away, capture or block?",
        )
        story.draw_mate(mated, "The squares around the king")
        story.say_one(f"So {name} is checkmate.", f"{story.them} has no legal move: {name} mates.")
        question = pick(
            rng,
            "Find a checkmate in one move.",
            "Which move gives checkmate at once?",
            f"How does {story.us} mate in one?",
        )
        return story.finish(f"{question} {HOW_TO_ANSWER}")


def _refute(story: Story, check: chess.Move) -> None:
    tried, name = played(story.board, check), story.board.san(check)
    reply = Line.best_after(story.board, check).moves[1]
    story.draw(tried, name, [arrow(reply, "red")])
    answer = f"{tried.san(reply)} (red): {how_it_answers(tried, reply)}"
    story.say_one(
        f"{name} is not mate, because of {answer}.",
        f"{story.them} gets out of this check with {answer}.",
        f"That fails to {answer}.",
    )
