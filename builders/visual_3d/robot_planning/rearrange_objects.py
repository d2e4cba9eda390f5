"""Permute objects on pads that hold one each, with a single empty pad."""

from itertools import product
from random import Random
from typing import ClassVar

from zebra_cot.builders import State, register_task
from zebra_cot.builders.visual_3d.robot_planning.base import ArmTask
from zebra_cot.builders.visual_3d.robot_planning.bench import COLOUR_NAMES, SHAPES
from zebra_cot.builders.visual_3d.robot_planning.world import Layout, Move, World, place_of
from zebra_cot.builders.wording import listed, pick, sentences, the

PADS = 8
# The number of pads that are permuted. The rest keep their objects.
SHUFFLED = {"easy": 7, "medium": 7, "hard": 8}
KINDS = [" ".join(kind) for kind in product(COLOUR_NAMES, SHAPES)]


@register_task
class RearrangeObjects(ArmTask):
    """Plan an arm's moves to reorder objects on a row of pads, with only one pad to spare."""

    name = "rearrange_objects"
    place_kind = "pad"
    rules = "It moves an object to an empty pad. Nothing may be stacked or put on the table."
    lengths: ClassVar = {"easy": (4, 5, 0), "medium": (6, 7, 1), "hard": (8, 9, 2)}

    def arrange(self, rng: Random, difficulty: str) -> State:
        start = rng.sample([*([item] for item in rng.sample(KINDS, PADS - 1)), []], PADS)
        shuffled = rng.sample(range(PADS), SHUFFLED[difficulty])
        origins = dict(zip(sorted(shuffled), shuffled, strict=True))
        goal = [start[origins.get(pad, pad)] for pad in range(PADS)]
        return {"table": [], "start": start, "goal": goal, "capacity": 1, "stacked": False}

    def survey(self, rng: Random, world: World) -> str:
        unsettled = world.unsettled(world.start)
        settled = [item for item in world.items if item not in unsettled]
        trips = listed(
            f"the {item} from pad {place_of(world.start, item)} to pad {world.home(item)}"
            for item in unsettled
        )
        return sentences(
            f"{pick(rng, 'Comparing the pictures,', 'To reach the goal,')} I must get {trips}.",
            f"I can leave {the(settled)} alone." if settled else "",
            f"Only pad {world.start.index((), 1)} is empty.",
        )

    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str:
        return pick(
            rng,
            f"The goal has the {move.item} on that pad, so I bring it from pad {move.source}.",
            f"That is where the {move.item} belongs, so I move it there from pad {move.source}.",
        )

    def why_park(self, rng: Random, world: World, layout: Layout, move: Move, awaited: Move) -> str:
        cycle = [move.item]
        for _ in world.items:
            if (occupant := layout[world.home(cycle[-1])][0]) not in cycle:
                cycle.append(occupant)
        deadlock = "each need the other's pad" if len(cycle) == 2 else "block one another in a ring"
        return sentences(
            pick(rng, "No object belongs there.", "The goal leaves that pad empty too."),
            f"But {the(cycle)} {deadlock}, so one must step aside.",
            f"I park the {move.item} on pad {move.target}, to make way for the {awaited.item}.",
        )

    def outcome(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        return pick(
            rng,
            f"With the {move.item} on pad {move.target}, the empty pad is now pad {move.source}.",
            f"Moving the {move.item} has emptied pad {move.source}.",
        )
