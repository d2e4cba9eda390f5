from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.problems import Moves, carried, furnish


@register_task
class FetchAndPlace(RoomTask):
    """Carry things about a room until it matches a picture, though some places are full."""

    name = "fetch_and_place"

    def places(self, rng: Random) -> list[str]:
        return furnish(rng)

    def moves(self, rng: Random, places: list[str], difficulty: str) -> Moves:
        first, second, third, fourth = rng.sample(places, 4)
        if difficulty == "easy":
            return Moves(carried(first, second))
        if difficulty == "medium":
            return Moves(carried(first, second, third), full=[second])
        if rng.random() < 0.5:
            return Moves(carried(first, second, first), full=[first, second])
        return Moves(carried(first, second, third, fourth), full=[second, third])
