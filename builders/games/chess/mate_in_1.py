"""Mate in one, solved by trying each check."""

from dataclasses import dataclass
from random import Random

from cozy_chess import Move

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.games.chess.diagrams import FIRST_CHECKS
from zebra_cot.builders.games.chess.mate_task import MateTask
from zebra_cot.builders.games.chess.notation import played
from zebra_cot.builders.games.chess.search import Position, can_mate, checks
from zebra_cot.builders.games.chess.story import HOW_TO_ANSWER, Story
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.wording import pick


@dataclass(frozen=True)
class MateIn1Parameters:
    checks: Range

    def __post_init__(self) -> None:
        require(self.checks.low <= 10 and self.checks.high >= 1, "checks must include 1 to 10.")


@register_task
class MateIn1(MateTask):
    """Find the one check, among several, that is checkmate."""

    name = "mate_in_1"
    moves = 1

    def parameters(self, level: int) -> MateIn1Parameters:
        return MateIn1Parameters(by_level(level, Range(2, 3), Range(4, 5), Range(6, 8)))

    def solution(self, position: Position, parameters: MateIn1Parameters) -> Move | None:
        if not can_mate(position, 1):
            return None
        low, high = parameters.checks
        mates = [move for move in checks(position) if self.solves(position, move)]
        return mates[0] if len(mates) == 1 and low <= len(checks(position)) <= high else None

    def confirm(
        self, position: Position, key: Move, parameters: MateIn1Parameters, rng: Random
    ) -> State:
        return self.state_for(position, key)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        story = Story(state["fen"], rng, style)
        board, candidates = story.board, self.candidates(story, state)
        story.say_one(
            "A mate has to be a check, so I mark every check.",
            f"Only a check can mate, so I first mark all of {story.us}'s checks.",
        )
        story.mark(board, FIRST_CHECKS, candidates)
        story.say_order(len(candidates))
        for move in story.examine_moves(candidates, state["move"]):
            story.announce(move, "mark the squares that are closed to the king")
            story.test_mate(played(board, move))
            if move.uci() != state["move"]:
                story.say_one("So that is not mate.", "That check fails.")
        name = self.answer(state)
        story.say_one(f"So {name} is checkmate.", f"{story.them} has no legal move: {name} mates.")
        question = pick(
            rng,
            "Find a checkmate in one move.",
            "Which move gives checkmate at once?",
            f"How does {story.us} mate in one?",
        )
        return story.finish(f"{question} {HOW_TO_ANSWER}")
