"""The size of a counting problem at each level."""

import math
from dataclasses import dataclass

from zebra_cot.builders import Range, by_level, require

MIN_SIDE = 4
MAX_ELEVATION = 45


@dataclass(frozen=True)
class CountingParameters:
    """`answer_size` is the count, the number of names, or the difference without its sign.

    `elevation` is the camera's lowest angle. With `occluded`, some object is partly hidden.
    """

    objects: Range
    steps: int
    answer_size: Range
    elevation: Range
    occluded: bool

    def __post_init__(self) -> None:
        require(self.objects.low >= 5, "objects must be at least 5.")
        require(self.steps >= 3, "steps must be at least 3, or too few problems differ.")
        most_steps, most_objects = self.objects.high * 3 // 2 + 10, self.steps + 50
        require(self.steps <= most_steps, f"steps can be at most {most_steps}, or raise objects.")
        require(
            self.objects.high <= most_objects,
            f"objects can be at most {most_objects}, or raise steps.",
        )
        require(
            self.answer_size.high <= self.objects.high * 2 // 3 + 1,
            f"answer_size can be at most {self.objects.high * 2 // 3 + 1} with so few objects.",
        )
        highest = 26 if self.occluded else MAX_ELEVATION
        require(
            self.elevation.low >= 15 and self.elevation.high <= highest,
            f"elevation must be from 15 to {highest} degrees"
            + (", unless occluded is false." if self.occluded else "."),
        )

    @property
    def turns(self) -> int:
        """The fewest steps that change the running answer."""
        return 2 if self.steps < 5 else 3 + (self.steps - 5) // 4

    @property
    def side(self) -> int:
        """The floor's places in each direction, with room for the objects that steps add."""
        places = self.objects.high + 3 + max(0, self.steps - 5) * 0.8
        return max(MIN_SIDE, math.ceil(math.sqrt(places)))


def counting_parameters(
    level: int, answer_size: Range, kind: type[CountingParameters] = CountingParameters
) -> CountingParameters:
    return kind(
        objects=by_level(level, Range(6, 7), Range(8, 10), Range(11, 13), step=1),
        steps=by_level(level, 3, 4, 5, step=1.5),
        answer_size=answer_size,
        elevation=by_level(level, Range(24, 30), Range(20, 25), Range(19, 23)),
        occluded=level > 0,
    )
