from collections.abc import Sequence
from random import Random

from zebra_cot.builders import register_task
from zebra_cot.builders.visual_3d.embodied_cot.base import RoomTask
from zebra_cot.builders.visual_3d.embodied_cot.problems import Moves, furnish, surfaces
from zebra_cot.builders.visual_3d.embodied_cot.world import Status

# A thing's condition at the start and in the goal.
ONE_TREATMENT = [("dirty", "plain"), ("plain", "hot"), ("plain", "cold")]
TWO_TREATMENTS = [("dirty", "hot"), ("dirty", "cold")]


@register_task
class TreatAndPlace(RoomTask):
    """Heat, cool or clean things in a kitchen on the way to where a picture shows them."""

    name = "treat_and_place"
    conditions = ("plain", "plain", "plain", "dirty", "hot", "cold")

    def places(self, rng: Random) -> list[str]:
        return furnish(rng, ["fridge", "stove", "sink"])

    def side_conditions(self, difficulty: str) -> Sequence[tuple[str, str]]:
        return ONE_TREATMENT if difficulty == "medium" else super().side_conditions(difficulty)

    def moves(self, rng: Random, places: list[str], difficulty: str) -> Moves:
        first, second, third = rng.sample(surfaces(places), 3)
        was, wanted = rng.choice(ONE_TREATMENT if difficulty == "easy" else TWO_TREATMENTS)
        if difficulty == "medium" and rng.random() < 0.15:
            first, was, wanted = "fridge", "cold", "hot"
        change = (Status(first, was), Status(second, wanted))
        if difficulty != "hard":
            return Moves([change])
        was, wanted = rng.choice(ONE_TREATMENT)
        return Moves([change, (Status(second, was), Status(third, wanted))], full=[second])
