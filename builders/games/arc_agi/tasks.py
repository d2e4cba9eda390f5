"""The four generated tasks, one for each family of rules."""

from itertools import pairwise
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, register_task, retry
from zebra_cot.builders.games.arc_agi import inputs
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    COLOUR_NAMES,
    Board,
    Pair,
    as_answer,
    size,
    tally,
)
from zebra_cot.builders.games.arc_agi.colour_steps import COLOUR
from zebra_cot.builders.games.arc_agi.completion_steps import COMPLETION
from zebra_cot.builders.games.arc_agi.confounds import is_confounded
from zebra_cot.builders.games.arc_agi.geometry_steps import CROP, CUTS, GEOMETRY
from zebra_cot.builders.games.arc_agi.hypotheses import all_fitting, read_rule
from zebra_cot.builders.games.arc_agi.identity import canonicalise
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_trace import explain_rule
from zebra_cot.builders.games.arc_agi.rules import Family, Rule, applies, result, run

STEP_COUNTS = {"easy": 1, "medium": 2, "hard": 3}
SIDES_BY_DIFFICULTY = {"easy": 8, "medium": 9, "hard": 10}
MAX_GENERATED_SIDE = 10
EXAMPLES = 3
TRIES_PER_BOARD = 40
# Inputs keep objects apart, but these steps also see objects that earlier steps have drawn.
FILL_STEPS = ("fill_enclosed", "fill_boxes")


class RuleTask(Task):
    config = "arc_agi"
    answer_type = "grid"
    draws_tiny = True
    family: ClassVar[Family]
    sample_input: ClassVar[inputs.InputSampler]

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        return retry(lambda: self._attempt(rng, difficulty, split))

    def identity(self, state: State) -> Any:
        """The test input cropped to its coloured cells, without any half that the rule discards."""
        board, first = tuple(state["test"]), state["rule"][0]
        board = next((cut(board) for cut in CUTS if cut.name == first), board)
        return canonicalise(CROP(board))

    def answer(self, state: State) -> str:
        return as_answer(result(read_rule(state["rule"]), tuple(state["test"])))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        return explain_rule(ArcPuzzle.from_state(state), read_rule(state["rule"]), rng, style)

    def _attempt(self, rng: Random, difficulty: str, split: str) -> State | None:
        palette = rng.sample([digit for digit in COLOUR_NAMES if digit != BLACK], 9)
        depths = sorted(rng.sample(range(len(self.family)), STEP_COUNTS[difficulty]))
        rule = tuple(rng.choice(self.family[n].steps).in_colour(palette[n]) for n in depths)
        # The colours that the rule paints appear in no input, so they clearly come from the rule.
        palette = [digit for digit in palette if all(digit != step.colour for step in rule)]

        def sample_pair() -> Pair | None:
            names, side = [step.name for step in rule], SIDES_BY_DIFFICULTY[difficulty]
            for _ in range(TRIES_PER_BOARD):
                board = type(self).sample_input(rng, names, palette, side)
                if board is not None and _shows_every_step(rule, board):
                    return board, result(rule, board)
            return None

        # The split depends only on the test input, so sample that first.
        codes = [step.code for step in rule]
        for _ in range(TRIES_PER_BOARD):
            if (test := sample_pair()) is None:
                return None
            if self.belongs({"test": test[0], "rule": codes}, split):
                break
        else:
            return None
        examples = [pair for _ in range(EXAMPLES) if (pair := sample_pair())]
        if len({wanted for _, wanted in [*examples, test]}) <= EXAMPLES:
            return None
        if is_confounded(rule, [given for given, _ in examples], test[0]):
            return None
        rules = all_fitting(examples)
        if len(rules[0]) < len(rule) or any(result(other, test[0]) != test[1] for other in rules):
            return None
        return {**ArcPuzzle(examples, test[0]).to_state(), "rule": codes}


def _shows_every_step(rule: Rule, board: Board) -> bool:
    """Whether every step changes the board and affects the result, within the size limit."""
    boards = run(rule, board)
    last = boards[-1]
    if len(set(boards)) < len(boards) or max(*size(board), *size(last)) > MAX_GENERATED_SIDE:
        return False
    if any(step.name in FILL_STEPS for step in rule) and _touches_by_corner_only(boards[-2]):
        return False
    return (
        tally(last).total() > 2
        and applies(rule, board)
        and all(result(rule[n + 1 :], boards[n]) != last for n in range(len(rule)))
    )


def _touches_by_corner_only(board: Board) -> bool:
    """Diagonal contacts would make "one object" and "enclosed" ambiguous."""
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
    sample_input = inputs.pattern


@register_task
class ObjectRule(RuleTask):
    """Infer from examples which objects stay and how they change and move, then apply the rule."""

    name = "arc_objects"
    family = OBJECTS
    sample_input = inputs.plain_objects


@register_task
class ColourRule(RuleTask):
    """Infer from examples how objects and their parts are recoloured, then apply the rule."""

    name = "arc_colour"
    family = COLOUR
    sample_input = inputs.spotted_objects


@register_task
class CompletionRule(RuleTask):
    """Infer from examples how lines, symmetries and fills complete a grid, then apply the rule."""

    name = "arc_completion"
    family = COMPLETION
    sample_input = inputs.fragments
