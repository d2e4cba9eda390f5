"""The four generated tasks, one for each family of rules."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, Style, Task, register_task, retry
from zebra_cot.builders.drawing import DESIGN_SIZE, Grid
from zebra_cot.builders.games.arc_agi import inputs
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    COLOUR_NAMES,
    Board,
    as_answer,
)
from zebra_cot.builders.games.arc_agi.colour_steps import COLOUR
from zebra_cot.builders.games.arc_agi.completion_steps import COMPLETION
from zebra_cot.builders.games.arc_agi.geometry_steps import CROP, CUTS, GEOMETRY
from zebra_cot.builders.games.arc_agi.hypotheses import read_rule
from zebra_cot.builders.games.arc_agi.identity import canonicalise
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.panels import joined, panel_codes, parted
from zebra_cot.builders.games.arc_agi.picture import MARGINS, MIN_PITCH
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_trace import RuleTrace
from zebra_cot.builders.games.arc_agi.rules import Family, result
from zebra_cot.builders.games.arc_agi.sampling import EXAMPLES, STAGES, ArcParameters, PanelSampler
from zebra_cot.builders.levels import by_level

DIGITS = [digit for digit in COLOUR_NAMES if digit != BLACK]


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
        belongs = partial(self.belongs, split=split)
        sampler = PanelSampler(self.family, type(self).sample_input, parameters, belongs)
        found = [retry(partial(sampler.attempt, rng, length, palette)) for length in lengths]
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


def _test_panels(state: State) -> Iterator[tuple[Board, Sequence[str]]]:
    return zip(parted(tuple(state["test"]), state.get("wall", "")), panel_codes(state), strict=True)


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
