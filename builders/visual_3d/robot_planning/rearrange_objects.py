"""Permute objects on pads that hold one each, with a single empty pad."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from random import Random

from zebra_cot.builders import Range, State, by_level, register_task, require
from zebra_cot.builders.visual_3d.robot_planning.base import ArmTask
from zebra_cot.builders.visual_3d.robot_planning.bench import PAD, Grid
from zebra_cot.builders.visual_3d.robot_planning.objects import KINDS, sample_objects
from zebra_cot.builders.visual_3d.robot_planning.world import Layout, Move, World, place_of
from zebra_cot.builders.wording import listed, pick, sentences, the


@dataclass(frozen=True)
class RearrangeParameters:
    """`rings` counts the cycles of objects that block one another. Each costs one detour."""

    pads: int
    misplaced: Range
    rings: int

    def __post_init__(self) -> None:
        require(self.pads >= 6, "pads must be at least 6, or too few problems differ.")
        require(self.misplaced.low >= 3, "misplaced must be at least 3.")
        require(
            self.misplaced.high < self.pads,
            f"misplaced can be at most {self.pads - 1} with {self.pads} pads.",
        )
        require(
            2 * self.rings <= self.misplaced.low,
            f"rings can be at most {self.misplaced.low // 2} with so few misplaced objects.",
        )


@register_task
class RearrangeObjects(ArmTask):
    """Plan an arm's moves to reorder objects on pads, with only one pad to spare."""

    name = "rearrange_objects"
    place_kind = "pad"
    rules = "It moves an object to an empty pad. Nothing may be stacked or put on the table."

    def parameters(self, level: int) -> RearrangeParameters:
        return RearrangeParameters(
            pads=by_level(level, 8, 8, 8, step=2),
            misplaced=by_level(level, Range(4, 5), Range(5, 6), Range(6, 7), step=2),
            rings=by_level(level, 0, 1, 2, step=0.34),
        )

    def grid(self, parameters: RearrangeParameters) -> Grid:
        return Grid(PAD, parameters.pads)

    def arrange(self, rng: Random, parameters: RearrangeParameters) -> State:
        """The permutation is built from its cycles. The first, a chain, has the empty pad."""
        sizes = [1, *[2] * parameters.rings]
        for _ in range(parameters.misplaced.sample(rng) - 2 * parameters.rings):
            sizes[rng.randrange(len(sizes))] += 1
        order = rng.sample(range(parameters.pads), parameters.pads)
        start = [[item] for item in sample_objects(rng, KINDS, parameters.pads - 1)]
        start.insert(order[0], [])
        goal, pads = list(start), iter(order)
        for size in sizes:
            cycle = list(islice(pads, size))
            for source, target in pairwise([*cycle, cycle[0]]):
                goal[target] = start[source]
        parts = ["chain"] * (sizes[0] > 1) + ["rings"] * (parameters.rings > 0)
        state = {"table": [], "start": start, "goal": goal, "capacity": 1, "stacked": False}
        return state | {"structure": "+".join(parts)}

    def detour(self, world: World, layout: Layout, earlier: Sequence[Move]) -> Move:
        item = world.unsettled(layout)[0]
        source = place_of(layout, item)
        return Move(item, source, layout.index((), 1), world.goal[source][0])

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
            f"Every move must fill the one empty pad, which is pad {world.start.index((), 1)}.",
        )

    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str:
        return pick(
            rng,
            f"The goal has the {move.item} on that pad, so I bring it from pad {move.source}.",
            f"That is where the {move.item} belongs, so I move it there from pad {move.source}.",
        )

    def why_park(self, rng: Random, world: World, layout: Layout, moves: Sequence[Move]) -> str:
        move = moves[-1]
        ring = [move.item]
        for _ in world.items:
            if (occupant := layout[world.home(ring[-1])][0]) == move.item:
                break
            ring.append(occupant)
        needs = ", which needs the pad of ".join(f"the {item}" for item in [*ring[1:], move.item])
        return sentences(
            pick(rng, "No object belongs there.", "The goal leaves that pad empty too."),
            f"The first pad that is still wrong is pad {move.source}.",
            f"Its {move.item} needs the pad of {needs}, so one of them must step aside.",
            f"I park the {move.item} on pad {move.target}.",
        )

    def conclude(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        if not world.unsettled(after):
            return ""
        return pick(
            rng,
            f"So the next move must go to pad {move.source}.",
            f"Now pad {move.source} is the one to fill.",
        )
