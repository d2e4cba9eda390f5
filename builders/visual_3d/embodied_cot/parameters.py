"""The size of a room problem at each level."""

from dataclasses import dataclass
from typing import Any

from zebra_cot.builders import Range, by_level, require
from zebra_cot.builders.visual_3d.embodied_cot.things import KINDS, PAINTS

MAX_THINGS = len(KINDS) * len(PAINTS)


@dataclass(frozen=True)
class RoomParameters:
    """`bystanders` are things that stay. At least `blocked` errands start with a full destination.

    With `deadlocks`, errands may block one another, so that a thing must be set aside.
    """

    places: int
    errands: Range
    bystanders: int
    blocked: int
    deadlocks: bool

    def __post_init__(self) -> None:
        require(self.places >= 6, "places must be at least 6.")
        require(self.errands.low >= 2, "errands must be at least 2, or too few problems differ.")
        most = min(MAX_THINGS, self.holders * 3 // 2)
        require(
            self.errands.high + self.bystanders <= most,
            f"errands and bystanders can add up to at most {most} with {self.places} places.",
        )
        most = min(self.bystanders, self.errands.low // 2)
        require(
            self.blocked <= most,
            f"blocked can be at most {most} with these errands and bystanders.",
        )

    @property
    def holders(self) -> int:
        """The places that can hold things."""
        return self.places


def room_values(level: int, easy: Range, medium: Range, hard: Range) -> dict[str, Any]:
    """The fields that the tasks share, given their numbers of errands."""
    return {
        "places": by_level(level, 6, 6, 6, step=1),
        "errands": by_level(level, easy, medium, hard, step=1),
        "bystanders": by_level(level, 2, 2, 2, step=0.25),
        "blocked": by_level(level, 0, 1, 1, step=0.2),
        "deadlocks": level >= 2,
    }
