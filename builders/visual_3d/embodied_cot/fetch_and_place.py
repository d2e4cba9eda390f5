from random import Random

from zebra_cot.builders import Range, register_task
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.parameters import RoomParameters, room_values


@register_task
class FetchAndPlace(RoomTask):
    """Carry things about a room until it matches a picture, though some places are full."""

    name = "fetch_and_place"

    def parameters(self, level: int) -> RoomParameters:
        return RoomParameters(**room_values(level, Range(2, 2), Range(3, 3), Range(4, 4)))

    def fixtures(self, rng: Random, parameters: RoomParameters) -> list[str]:
        return []
