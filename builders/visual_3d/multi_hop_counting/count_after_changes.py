"""How many objects of one colour or shape there are after a series of changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Range, by_level, register_task, require
from zebra_cot.builders.visual_3d.multi_hop_counting.base import CountingTask
from zebra_cot.builders.visual_3d.multi_hop_counting.parameters import (
    CountingParameters,
    counting_parameters,
)
from zebra_cot.builders.visual_3d.multi_hop_counting.things import (
    Thing,
    amount,
    groups_in,
    members,
    noun,
)
from zebra_cot.builders.wording import pick


@dataclass(frozen=True)
class TallyParameters(CountingParameters):
    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.answer_size.low >= 1, "answer_size must be at least 1.")


@register_task
class CountAfterChanges(CountingTask):
    """Count the objects of a colour or shape after some are removed, added, painted or reshaped."""

    name = "count_after_changes"
    answer_type = "integer"

    def parameters(self, level: int) -> CountingParameters:
        count = by_level(level, Range(1, 5), Range(1, 7), Range(2, 8), step=0.25)
        return counting_parameters(level, count, TallyParameters)

    def valid_groups(self, things: Sequence[Thing], target: int) -> list[list[str]]:
        return [[group] for group in groups_in(things) if len(members(things, group)) == target]

    def result(self, things: Sequence[Thing], groups: Sequence[str]) -> str:
        return str(len(members(things, groups[0])))

    def ask(self, rng: Random, groups: Sequence[str]) -> str:
        what = noun(groups[0])
        ask = pick(rng, f"How many {what} are there at the end?", f"Then count the {what}.")
        return f"{ask} Answer with a number."

    def conclude(self, rng: Random, things: Sequence[Thing], groups: Sequence[str]) -> str:
        found = amount(len(members(things, groups[0])), groups[0])
        return pick(rng, f"So the scene ends with {found}.", f"The final count is {found}.")
