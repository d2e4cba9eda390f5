"""The four generated tasks, one for each family of rules."""

from itertools import pairwise
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, register_task, retry
from zebra_cot.builders.games.arc_agi import scenes
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    COLOUR_NAMES,
    Board,
    Pair,
    as_answer,
    size,
    tally,
)
from zebra_cot.builders.games.arc_agi.coincidences import misleads
from zebra_cot.builders.games.arc_agi.colour_steps import COLOUR
from zebra_cot.builders.games.arc_agi.completion_steps import COMPLETION
from zebra_cot.builders.games.arc_agi.geometry_steps import CROP, CUTS, GEOMETRY
from zebra_cot.builders.games.arc_agi.hypotheses import all_fitting, read_rule
from zebra_cot.builders.games.arc_agi.likeness import likeness
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.puzzle import Puzzle
from zebra_cot.builders.games.arc_agi.rule_trace import explain_rule
from zebra_cot.builders.games.arc_agi.rules import Family, Rule, result, run, suits

STEP_COUNTS = {"easy": 1, "medium": 2, "hard": 3}
SIDES_BY_DIFFICULTY = {"easy": 8, "medium": 9, "hard": 10}
LONGEST_SIDE = 10
EXAMPLES = 3
TRIES_PER_BOARD = 40
# Scenes keep objects apart, but these last steps meet objects that earlier steps have drawn.
READ_OUTLINES = ("fill_enclosed", "fill_boxes")


class RuleTask(Task):
    config = "arc_agi"
    answer_type = "grid"
    draws_tiny = True
    family: ClassVar[Family]
    scene: ClassVar[scenes.Scene]

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        return retry(lambda: self._attempt(rng, difficulty, split))

    def identity(self, state: State) -> Any:
        """The coloured part of the test input, without any half that the rule throws away."""
        board, first = tuple(state["test"]), state["rule"][0]
        board = next((cut(board) for cut in CUTS if cut.name == first), board)
        return likeness(CROP(board))

    def answer(self, state: State) -> str:
        return as_answer(result(read_rule(state["rule"]), tuple(state["test"])))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        return explain_rule(Puzzle.from_state(state), read_rule(state["rule"]), rng, style)

    def _attempt(self, rng: Random, difficulty: str, split: str) -> State | None:
        palette = rng.sample([digit for digit in COLOUR_NAMES if digit != BLACK], 9)
        depths = sorted(rng.sample(range(len(self.family)), STEP_COUNTS[difficulty]))
        rule = tuple(rng.choice(self.family[n].steps).in_colour(palette[n]) for n in depths)
        # A colour that the rule paints is in no input, so that it plainly comes from the rule.
        palette = [digit for digit in palette if all(digit != step.colour for step in rule)]

        def draw() -> Pair | None:
            names, side = [step.name for step in rule], SIDES_BY_DIFFICULTY[difficulty]
            for _ in range(TRIES_PER_BOARD):
                board = type(self).scene(rng, names, palette, side)
                if board is not None and _shows_every_step(rule, board):
                    return board, result(rule, board)
            return None

        # The examples play no part in the split, so they come last.
        codes = [step.code for step in rule]
        for _ in range(TRIES_PER_BOARD):
            if (test := draw()) is None:
                return None
            if self.belongs({"test": test[0], "rule": codes}, split):
                break
        else:
            return None
        examples = [pair for _ in range(EXAMPLES) if (pair := draw())]
        if len({wanted for _, wanted in [*examples, test]}) <= EXAMPLES:
            return None
        if misleads(rule, [given for given, _ in examples], test[0]):
            return None
        rivals = all_fitting(examples)
        if len(rivals[0]) < len(rule) or any(result(rival, test[0]) != test[1] for rival in rivals):
            return None
        return {**Puzzle(examples, test[0]).to_state(), "rule": codes}


def _shows_every_step(rule: Rule, board: Board) -> bool:
    """Each step changes the board and leaves its mark on the result, which is of a fair size."""
    boards = run(rule, board)
    last = boards[-1]
    if len(set(boards)) < len(boards) or max(*size(board), *size(last)) > LONGEST_SIDE:
        return False
    if any(step.name in READ_OUTLINES for step in rule) and _touches_by_corner_only(boards[-2]):
        return False
    return (
        tally(last).total() > 2
        and suits(rule, board)
        and all(result(rule[place + 1 :], boards[place]) != last for place in range(len(rule)))
    )


def _touches_by_corner_only(board: Board) -> bool:
    """Such cells would leave it open what counts as one object, or as enclosed."""
    return any(
        (a == BLACK) == (d == BLACK) != (b == BLACK) == (c == BLACK)
        for upper, lower in pairwise(board)
        for (a, b), (c, d) in zip(pairwise(upper), pairwise(lower), strict=True)
    )


@register_task
class GeometryRule(RuleTask):
    """Infer from examples how a pattern is cut out, turned and repeated, then apply the rule."""

    name = "arc_geometry"
    family = GEOMETRY
    scene = scenes.pattern


@register_task
class ObjectRule(RuleTask):
    """Infer from examples which objects stay and how they change and move, then apply the rule."""

    name = "arc_objects"
    family = OBJECTS
    scene = scenes.plain_objects


@register_task
class ColourRule(RuleTask):
    """Infer from examples how objects and their parts are recoloured, then apply the rule."""

    name = "arc_colour"
    family = COLOUR
    scene = scenes.spotted_objects


@register_task
class CompletionRule(RuleTask):
    """Infer from examples how lines, symmetries and fills complete a grid, then apply the rule."""

    name = "arc_completion"
    family = COMPLETION
    scene = scenes.fragments
