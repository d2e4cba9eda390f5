"""The difference between the sizes of two groups, after a series of changes."""

from collections.abc import Sequence
from itertools import permutations
from random import Random

from zebra_cot.builders import Range, by_level, register_task
from zebra_cot.builders.visual_3d.multi_hop_counting.base import CountingTask
from zebra_cot.builders.visual_3d.multi_hop_counting.parameters import (
    CountingParameters,
    counting_parameters,
)
from zebra_cot.builders.visual_3d.multi_hop_counting.things import Thing, groups_in, members, noun
from zebra_cot.builders.wording import counted, pick, sentences


@register_task
class CompareCounts(CountingTask):
    """Find the difference between the sizes of two groups of objects after a series of changes."""

    name = "compare_counts"
    answer_type = "integer"

    def parameters(self, level: int) -> CountingParameters:
        return counting_parameters(level, by_level(level, Range(0, 3), Range(0, 4), Range(0, 5)))

    def target(self, rng: Random, size: Range) -> int:
        return rng.choice([n for n in range(-size.high, size.high + 1) if abs(n) >= size.low])

    def valid_groups(self, things: Sequence[Thing], target: int) -> list[list[str]]:
        sizes = {group: len(members(things, group)) for group in groups_in(things)}
        return [[a, b] for a, b in permutations(sizes, 2) if sizes[a] - sizes[b] == target]

    def needs_picture(
        self, originals: Sequence[Thing], groups: Sequence[str], named: set[str]
    ) -> bool:
        return members(originals, groups[0]) != members(originals, groups[1])

    def result(self, things: Sequence[Thing], groups: Sequence[str]) -> str:
        return str(len(members(things, groups[0])) - len(members(things, groups[1])))

    def ask(self, rng: Random, groups: Sequence[str]) -> str:
        first, second = map(noun, groups)
        ask = pick(
            rng,
            f"At the end, what is the number of {first} minus the number of {second}?",
            f"Then subtract the number of {second} from the number of {first}.",
        )
        return f"{ask} Answer with an integer, which may be negative or zero."

    def conclude(self, rng: Random, things: Sequence[Thing], groups: Sequence[str]) -> str:
        first, second = (members(things, group) for group in groups)
        shared = len(set(first) & set(second))
        return sentences(
            f"The two groups share {counted(shared, 'object')}, counted in each." if shared else "",
            f"{pick(rng, 'The difference is', 'Subtracting gives')} "
            f"{len(first)} - {len(second)} = {len(first) - len(second)}.",
        )
