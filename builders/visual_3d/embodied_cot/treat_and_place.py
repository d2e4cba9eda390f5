from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Range, by_level, register_task, require
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.errands import Change, Trip
from zebra_cot.builders.visual_3d.embodied_cot.parameters import RoomParameters, room_values
from zebra_cot.builders.visual_3d.embodied_cot.world import HOLDS_NOTHING, Status

# A thing's condition at the start and in the goal, by the number of treatments between them.
CONDITIONS = [
    [("plain", "plain")],
    [("dirty", "plain"), ("plain", "hot"), ("plain", "cold"), ("cold", "hot")],
    [("dirty", "hot"), ("dirty", "cold")],
]


@dataclass(frozen=True)
class KitchenParameters(RoomParameters):
    """`treatments` counts all the cleaning, heating and cooling."""

    treatments: int

    def __post_init__(self) -> None:
        super().__post_init__()
        most = 2 * self.errands.low
        require(
            1 <= self.treatments <= most, f"treatments must be from 1 to {most}, two an errand."
        )

    @property
    def holders(self) -> int:
        return self.places - len(HOLDS_NOTHING)


@register_task
class TreatAndPlace(RoomTask):
    """Heat, cool or clean things in a kitchen on the way to where a picture shows them."""

    name = "treat_and_place"
    conditions = ("plain", "plain", "plain", "dirty", "hot", "cold")
    round_trips = True

    def parameters(self, level: int) -> KitchenParameters:
        values = room_values(level, Range(2, 2), Range(2, 2), Range(3, 3))
        return KitchenParameters(**values, treatments=by_level(level, 1, 2, 3, step=0.75))

    def fixtures(self, rng: Random, parameters: KitchenParameters) -> list[str]:
        return ["fridge", "stove", "sink"]

    def changes(
        self, rng: Random, trips: list[Trip], parameters: KitchenParameters
    ) -> list[Change] | None:
        # A round trip is an errand only if it has a treatment.
        treated = [n for n, (source, target) in enumerate(trips) if source == target]
        if len(treated) > parameters.treatments:
            return None
        open_turns = [n for n in range(len(trips)) for _ in range(2 - (n in treated))]
        treated += rng.sample(open_turns, parameters.treatments - len(treated))
        changes = []
        for n, (source, target) in enumerate(trips):
            fitting = [
                x for x in CONDITIONS[treated.count(n)] if (target, x[1]) != ("fridge", "hot")
            ]
            was, wanted = rng.choice(fitting)
            changes.append((Status(source, was), Status(target, wanted)))
        return changes
