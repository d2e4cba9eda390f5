"""The four generated tasks, one for each family of rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, register_task, retry
from zebra_cot.builders.drawing import DESIGN_SIZE, Grid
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
from zebra_cot.builders.games.arc_agi.discovery import discover
from zebra_cot.builders.games.arc_agi.geometry_steps import CROP, CUTS, GEOMETRY
from zebra_cot.builders.games.arc_agi.hypotheses import all_fitting, read_rule
from zebra_cot.builders.games.arc_agi.identity import canonicalise
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.panels import joined, panel_codes, parted
from zebra_cot.builders.games.arc_agi.picture import MARGINS, MIN_PITCH
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_trace import RuleTrace
from zebra_cot.builders.games.arc_agi.rules import Family, Rule, applies, result, run
from zebra_cot.builders.levels import by_level, require

# An output may be this large, whatever the side of the inputs.
OUTPUT_SIDE = 10
SIDES = range(8, 21)
STAGES = 3
EXAMPLES = 3
TRIES_PER_BOARD = 40
HELD_OUT_ODDS = 20
DIGITS = [digit for digit in COLOUR_NAMES if digit != BLACK]
# Inputs keep objects apart, but these steps also see objects that earlier steps have drawn.
FILL_STEPS = ("fill_enclosed", "fill_boxes")


@dataclass(frozen=True)
class ArcParameters:
    """A rule of more `steps` than `panel_steps` is spread over panels of up to `side` cells."""

    steps: int
    panel_steps: int
    side: int

    def __post_init__(self) -> None:
        require(self.steps >= 1, "steps must be at least 1.")
        require(1 <= self.panel_steps <= STAGES, f"panel_steps must be from 1 to {STAGES}.")
        require(self.side in SIDES, f"side must be from {SIDES[0]} to {SIDES[-1]}.")

    @property
    def panels(self) -> int:
        return math.ceil(self.steps / self.panel_steps)

    @property
    def longest_side(self) -> int:
        return max(self.side, OUTPUT_SIDE)


class RuleTask(Task):
    config = "arc_agi"
    answer_type = "grid"
    max_level = None
    draws_tiny = True
    family: ClassVar[Family]
    sample_input: ClassVar[inputs.InputSampler]

    def parameters(self, level: int) -> ArcParameters:
        return ArcParameters(steps=level + 1, panel_steps=STAGES, side=by_level(level, 8, 9, 10))

    def min_image_size(self, parameters: ArcParameters) -> int:
        side, margins = parameters.longest_side, MARGINS[0] + MARGINS[2]
        return max(
            Grid.size_for(side, MIN_PITCH, DESIGN_SIZE / EXAMPLES - margins),
            Grid.size_for(parameters.panels * (side + 1), MIN_PITCH, DESIGN_SIZE - margins),
            DESIGN_SIZE,
        )

    def min_tiny_size(self, parameters: ArcParameters) -> int:
        return max(EXAMPLES, parameters.panels) * (parameters.longest_side + 1) + 2

    def sample(self, rng: Random, parameters: ArcParameters, split: str) -> State:
        """Every panel belongs to the split, so none is held out in one row and seen in another."""
        count = parameters.panels
        wall = rng.choice(DIGITS) if count > 1 else ""
        lengths = [(parameters.steps + n) // count for n in rng.sample(range(count), count)]
        palette = [digit for digit in DIGITS if digit != wall]
        found = [
            retry(partial(self._panel, rng, parameters, length, palette, split))
            for length in lengths
        ]
        return {
            **ArcPuzzle.from_panels([panel for panel, _ in found], wall).to_state(),
            "rule": [step.code for _, rule in found for step in rule],
            **({"panel_steps": lengths} if wall else {}),
            "structure": "|".join("+".join(step.name for step in rule) for _, rule in found),
        }

    def identity(self, state: State) -> Any:
        """The test input cropped to its coloured cells, without any half that the rule discards.

        Of several panels, the one with the least form stands for all, so their order is ignored.
        """
        forms = []
        for board, (first, *_) in _test_panels(state):
            board = next((cut(board) for cut in CUTS if cut.name == first), board)
            forms.append(canonicalise(CROP(board)))
        return min(forms)

    def answer(self, state: State) -> str:
        outputs = [result(read_rule(codes), board) for board, codes in _test_panels(state)]
        return as_answer(joined(outputs, state.get("wall", "")))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        return RuleTrace(ArcPuzzle.from_state(state)).explain(rng, style)

    def _panel(
        self, rng: Random, parameters: ArcParameters, length: int, palette: list[str], split: str
    ) -> tuple[ArcPuzzle, Rule] | None:
        palette = rng.sample(palette, len(palette))
        depths = sorted(rng.sample(range(STAGES), length))
        rule = tuple(rng.choice(self.family[n].steps).in_colour(palette[n]) for n in depths)
        # The colours that the rule paints appear in no input, so they clearly come from the rule.
        palette = [digit for digit in palette if all(digit != step.colour for step in rule)]
        names, codes = [step.name for step in rule], [step.code for step in rule]

        def sample_pair(split: str | None = None) -> Pair | None:
            for _ in range(TRIES_PER_BOARD * (HELD_OUT_ODDS if split else 1)):
                board = type(self).sample_input(rng, names, palette, parameters.side)
                if board is None or (
                    split and not self.belongs({"test": board, "rule": codes}, split)
                ):
                    continue
                if _shows_every_step(rule, board, parameters.longest_side):
                    return board, result(rule, board)
            return None

        examples: list[Pair] = []
        for _ in range(EXAMPLES):
            if (pair := sample_pair()) is None:
                return None
            examples.append(pair)
        if (found := discover(examples)) is None or found.rule != rule:
            return None
        rules = all_fitting(examples)
        # The split depends only on the test input, which a held-out row samples many times.
        if len(rules[0]) < len(rule) or (test := sample_pair(split)) is None:
            return None
        if len({wanted for _, wanted in [*examples, test]}) <= EXAMPLES:
            return None
        if any(result(other, test[0]) != test[1] for other in rules):
            return None
        if is_confounded(rule, [given for given, _ in examples], test[0]):
            return None
        return ArcPuzzle(examples, test[0]), rule


def _test_panels(state: State) -> Iterator[tuple[Board, Sequence[str]]]:
    return zip(parted(tuple(state["test"]), state.get("wall", "")), panel_codes(state), strict=True)


def _shows_every_step(rule: Rule, board: Board, longest_side: int) -> bool:
    """Whether every step changes the board and affects the result, within the size limit."""
    boards = run(rule, board)
    last = boards[-1]
    if len(set(boards)) < len(boards) or max(*size(board), *size(last)) > longest_side:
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
