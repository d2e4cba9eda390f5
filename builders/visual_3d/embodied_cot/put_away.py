from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Range, by_level, register_task, require
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.errands import Change, Trip
from zebra_cot.builders.visual_3d.embodied_cot.parameters import RoomParameters, room_values
from zebra_cot.builders.visual_3d.embodied_cot.problems import sample_pieces
from zebra_cot.builders.visual_3d.embodied_cot.room import wall_pieces
from zebra_cot.builders.visual_3d.embodied_cot.world import CUPBOARDS, has_doors


@dataclass(frozen=True)
class PutAwayParameters(RoomParameters):
    cupboards: int

    def __post_init__(self) -> None:
        super().__post_init__()
        most = wall_pieces(self.places)
        require(1 <= self.cupboards <= most, f"cupboards must be from 1 to {most} in this room.")


@register_task
class PutAway(RoomTask):
    """Put things behind shut doors, which only an empty hand can open."""

    name = "put_away"

    def parameters(self, level: int) -> PutAwayParameters:
        values = room_values(level, Range(2, 2), Range(2, 3), Range(3, 3))
        return PutAwayParameters(**values, cupboards=by_level(level, 2, 2, 2, step=0.34))

    def fixtures(self, rng: Random, parameters: PutAwayParameters) -> list[str]:
        return sample_pieces(rng, CUPBOARDS, parameters.cupboards)

    def changes(
        self, rng: Random, trips: list[Trip], parameters: PutAwayParameters
    ) -> list[Change] | None:
        stowed = sum(has_doors(target) for _, target in trips)
        enough = stowed >= (min(parameters.cupboards, len(trips)) + 1) // 2
        return super().changes(rng, trips, parameters) if enough else None
