from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.problems import Moves, carried, furnish, surfaces
from zebra_cot.builders.visual_3d.embodied_cot.world import CUPBOARDS


@register_task
class PutAway(RoomTask):
    """Put things behind shut doors, which only an empty hand can open."""

    name = "put_away"

    def places(self, rng: Random) -> list[str]:
        return furnish(rng, rng.sample(CUPBOARDS, 2))

    def moves(self, rng: Random, places: list[str], difficulty: str) -> Moves:
        container, other = rng.sample([place for place in places if place in CUPBOARDS], 2)
        source, outside = rng.sample(surfaces(places), 2)
        if difficulty == "easy":
            return Moves(carried(source, container))
        if difficulty == "medium":
            evicting = Moves(carried(source, container, outside), full=[container])
            return rng.choice([evicting, Moves(carried(other, container))])
        swapping = Moves(carried(source, container, source), full=[source, container])
        return rng.choice([swapping, Moves(carried(source, container, other), full=[container])])
