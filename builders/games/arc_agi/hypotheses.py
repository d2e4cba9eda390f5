"""The hypothesis space: every step, and a search for all the rules that fit some examples."""

from collections.abc import Sequence

from zebra_cot.builders.games.arc_agi.boards import Pair
from zebra_cot.builders.games.arc_agi.colour_steps import COLOUR
from zebra_cot.builders.games.arc_agi.completion_steps import COMPLETION
from zebra_cot.builders.games.arc_agi.geometry_steps import GEOMETRY
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.rules import Rule, fitting_rules

FAMILIES = (GEOMETRY, OBJECTS, COLOUR, COMPLETION)
STEPS = {step.name: step for family in FAMILIES for stage in family for step in stage.steps}


def read_rule(codes: Sequence[str]) -> Rule:
    parts = (code.partition(":") for code in codes)
    return tuple(STEPS[name].in_colour(colour) for name, _, colour in parts)


def all_fitting(examples: Sequence[Pair]) -> list[Rule]:
    """The rules of every family that fit, shortest first."""
    return sorted(
        (rule for family in FAMILIES for rule in fitting_rules(family, examples)), key=len
    )
