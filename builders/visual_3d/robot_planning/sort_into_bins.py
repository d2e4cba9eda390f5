"""Sort objects into bins of limited capacity."""

from itertools import product
from random import Random
from typing import ClassVar

from zebra_cot.builders import State, register_task
from zebra_cot.builders.visual_3d.robot_planning.base import ArmTask
from zebra_cot.builders.visual_3d.robot_planning.bench import COLOUR_NAMES, SHAPES
from zebra_cot.builders.visual_3d.robot_planning.world import TABLE, Layout, Move, World, place_of
from zebra_cot.builders.wording import counted, listed, pick, sentences, the

BINS, CAPACITY = 4, 3
# The number of objects, and the minimum and maximum number that start on the table.
SIZES = {"easy": (9, 0, 3), "medium": (10, 0, 3), "hard": (11, 0, 3)}


@register_task
class SortIntoBins(ArmTask):
    """Plan an arm's moves to sort objects by colour or shape into bins that hold three each."""

    name = "sort_into_bins"
    place_kind = "bin"
    rules = (
        "It takes an object from the table or from a bin, and puts it in another bin. A bin holds "
        f"at most {CAPACITY} objects, and their order in it does not matter. Nothing may be put "
        "on the table."
    )
    lengths: ClassVar = {"easy": (5, 6, 0), "medium": (7, 7, 0), "hard": (8, 9, 0)}
    elevations = (38, 46)

    def arrange(self, rng: Random, difficulty: str) -> State:
        count, *loose = SIZES[difficulty]
        colours, shapes = rng.sample(COLOUR_NAMES, BINS), rng.sample(list(SHAPES), BINS)
        by_colour = rng.random() < 0.5
        kinds = [
            product([key], shapes) if by_colour else product(colours, [key])
            for key in (colours if by_colour else shapes)
        ]
        sizes = rng.sample([(count + n) // BINS for n in range(BINS)], BINS)
        goal = [
            rng.sample([" ".join(kind) for kind in choices], size)
            for choices, size in zip(kinds, sizes, strict=True)
        ]
        items = rng.sample([item for held in goal for item in held], count)
        on_table = rng.randint(*loose)
        start: list[list[str]] = [[] for _ in range(BINS)]
        for item in items[on_table:]:
            rng.choice([held for held in start if len(held) < CAPACITY]).append(item)
        table = items[:on_table]
        return {
            "table": table,
            "start": start,
            "goal": goal,
            "capacity": CAPACITY,
            "stacked": False,
        }

    def survey(self, rng: Random, world: World) -> str:
        colours = {item.split()[0] for item in world.goal[1]}
        by, word, ending = ("colour", 0, "") if len(colours) == 1 else ("shape", 1, "s")
        rule = listed(f"{world.goal[n][0].split()[word]}{ending} in bin {n}" for n in world.places)
        loose = world.start[TABLE]
        strays = [item for item in world.unsettled(world.start) if item not in loose]
        faults = [
            f"{the(items)} {'is' if len(items) == 1 else 'are'} {where}"
            for items, where in ((loose, "on the table"), (strays, "in the wrong bin"))
            if items
        ]
        opening = pick(rng, f"The goal is sorted by {by}", f"The goal's bins go by {by}")
        return f"{opening}: {rule}. At the start {', while '.join(faults)}."

    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str:
        others = [item for item in world.unsettled(layout) if item != move.item]
        stuck = [item for item in others if len(layout[world.home(item)]) == CAPACITY]
        waiting = [item for item in stuck if world.home(item) == move.source]
        origin = "the table" if move.source == TABLE else f"bin {move.source}"
        action = pick(
            rng,
            f"The {move.item} belongs in bin {move.target}, which has room, so I move it there "
            f"from {origin}.",
            f"Bin {move.target} has room for the {move.item}, so I bring it from {origin}.",
        )
        if waiting:
            return f"The {waiting[0]} cannot enter bin {move.source} while that is full. {action}"
        return action

    def why_park(self, rng: Random, world: World, layout: Layout, move: Move, awaited: Move) -> str:
        return sentences(
            pick(
                rng,
                "Every object still to be sorted belongs in a bin that is full.",
                "Nothing can go straight to its bin, since those bins are full.",
            ),
            f"Bin {move.target} has room, so I park the {move.item} there for now.",
            f"That lets the {awaited.item} move from bin {place_of(layout, awaited.item)} to bin "
            f"{awaited.target}."
            if awaited.target == move.source and awaited.source != TABLE
            else "",
        )

    def outcome(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        held = after[move.target]
        if set(held) == set(world.goal[move.target]):
            state = "is finished"
        else:
            state = "is full" if len(held) == CAPACITY else f"holds {counted(len(held), 'object')}"
        was_full = move.source != TABLE and len(after[move.source]) == CAPACITY - 1
        freed = (
            f", and bin {move.source} has room again" if was_full and world.unsettled(after) else ""
        )
        return f"With the {move.item}, bin {move.target} {state}{freed}."
