"""Sort objects into bins of limited capacity."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.builders import Range, State, by_level, register_task, require
from zebra_cot.builders.visual_3d.robot_planning.base import ArmTask
from zebra_cot.builders.visual_3d.robot_planning.bench import BIN, Grid
from zebra_cot.builders.visual_3d.robot_planning.objects import COLOUR_NAMES, KINDS, SHAPES, letter
from zebra_cot.builders.visual_3d.robot_planning.world import TABLE, Layout, Move, World, place_of
from zebra_cot.builders.wording import counted, listed, pick, sentences, the

CAPACITY = 3
MAX_LOOSE = 3


@dataclass(frozen=True)
class BinParameters:
    """The bins have `spare_slots` left in the goal. The fewer, the more often a bin is full."""

    bins: int
    spare_slots: int
    misplaced: Range

    def __post_init__(self) -> None:
        require(self.bins >= 4, "bins must be at least 4, or too few problems differ.")
        require(1 <= self.spare_slots <= self.bins, f"spare_slots must be from 1 to {self.bins}.")
        require(self.misplaced.low >= 3, "misplaced must be at least 3.")
        require(
            self.misplaced.high <= self.objects,
            f"misplaced can be at most {self.objects} with these bins and spare_slots.",
        )

    @property
    def objects(self) -> int:
        return CAPACITY * self.bins - self.spare_slots


@register_task
class SortIntoBins(ArmTask):
    """Plan an arm's moves to sort objects by colour, shape or letter into bins of three."""

    name = "sort_into_bins"
    place_kind = "bin"
    rules = (
        "It takes an object from the table or from a bin, and puts it in another bin. A bin holds "
        f"at most {CAPACITY} objects, and their order in it does not matter. Nothing may be put "
        "on the table."
    )
    elevations = (43, 49)

    def parameters(self, level: int) -> BinParameters:
        return BinParameters(
            bins=by_level(level, 4, 4, 4, step=1),
            spare_slots=by_level(level, 3, 2, 1),
            misplaced=by_level(level, Range(5, 6), Range(6, 7), Range(8, 9), step=2.5),
        )

    def grid(self, parameters: BinParameters) -> Grid:
        return Grid(BIN, parameters.bins)

    def arrange(self, rng: Random, parameters: BinParameters) -> State | None:
        bins = parameters.bins
        key, classes = _classes(rng, bins)
        sizes = rng.sample([(parameters.objects + n) // bins for n in range(bins)], bins)
        goal = [rng.sample(members, size) for members, size in zip(classes, sizes, strict=True)]
        homes = {item: n for n, held in enumerate(goal) for item in held}
        misplaced = rng.sample(list(homes), parameters.misplaced.sample(rng))
        start = [[item for item in held if item not in misplaced] for held in goal]
        loose = rng.randint(0, MAX_LOOSE)
        for item in misplaced[loose:]:
            wrong = [x for n, x in enumerate(start) if n != homes[item] and len(x) < CAPACITY]
            if not wrong:
                return None
            rng.choice(wrong).append(item)
        return {
            "table": misplaced[:loose],
            "start": [rng.sample(held, len(held)) for held in start],
            "goal": goal,
            "capacity": CAPACITY,
            "stacked": False,
            "structure": f"by {key}",
        }

    def detour(self, world: World, layout: Layout, earlier: Sequence[Move]) -> Move:
        """Make room for the first object in the list, in the first bin that can take one."""
        waiting = _in_order(world, layout)[0]
        source = world.home(waiting)
        stray = next(item for item in layout[source] if world.home(item) != source)
        target = next(n for n in world.places if world.has_room(layout, n))
        return Move(stray, source, target, waiting)

    def survey(self, rng: Random, world: World) -> str:
        words = [[item.split() for item in world.goal[n]] for n in world.places]
        key = next(k for k in range(3) if all(len({x[k] for x in held}) == 1 for held in words))
        by, ending = ("colour", "shape", "letter")[key], "s" * (key == 1)
        rule = listed(f"{held[0][key]}{ending} in bin {n}" for n, held in enumerate(words, 1))
        faults = [
            f"{the(strays)} {'on the table' if place == TABLE else f'in bin {place}'}"
            for place in (*world.places, TABLE)
            if (strays := [item for item in world.start[place] if world.home(item) != place])
        ]
        return sentences(
            pick(rng, f"The goal is sorted by {by}: {rule}.", f"The bins go by {by}: {rule}."),
            f"These are out of place: {'; '.join(faults)}.",
            "Each time, I look from bin 1 on for an object whose own bin has room.",
            "The table comes last, as clearing it frees no room." if world.start[TABLE] else "",
        )

    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str:
        order = _in_order(world, layout)
        skipped = order[: order.index(move.item)]
        full = sorted({world.home(item) for item in skipped})
        bins = f"bin {full[0]} is" if len(full) == 1 else full and f"bins {listed(full)} are"
        origin = "the table" if move.source == TABLE else f"bin {move.source}"
        return sentences(
            f"As {bins} full, {the(skipped)} must wait." if skipped else "",
            pick(
                rng,
                f"The {move.item} belongs in bin {move.target}, which has room, so I move it there "
                f"from {origin}.",
                f"Bin {move.target} has room for the {move.item}, so I bring it from {origin}.",
            ),
        )

    def why_park(self, rng: Random, world: World, layout: Layout, moves: Sequence[Move]) -> str:
        move = moves[-1]
        full = sorted({world.home(item) for item in world.unsettled(layout)})
        return sentences(
            pick(
                rng, "All that is left to sort belongs", "Every object still out of place belongs"
            ),
            f"in bins {listed(full)}, which are full.",
            f"The first, the {move.makes_way_for}, needs bin {move.source}, where the {move.item} "
            "does not belong.",
            f"Bin {move.target} has room, so I park the {move.item} there for now.",
        )

    def conclude(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        held, wanted = set(after[move.target]), set(world.goal[move.target])
        if held == wanted:
            progress = "is finished"
        elif missing := wanted - held:
            progress = f"still lacks {counted(len(missing), 'object')}"
        else:
            progress = f"has all its own objects, but {the(sorted(held - wanted))} must leave"
        return f"{pick(rng, 'So', 'With that,')} bin {move.target} {progress}."


def _classes(rng: Random, bins: int) -> tuple[str, list[list[str]]]:
    """What the bins are sorted by, and the objects that each may hold."""
    if bins > len(COLOUR_NAMES):
        letters = map(letter, rng.sample(range(bins), bins))
        return "letter", [[f"{kind} {mark}" for kind in KINDS] for mark in letters]
    colours = rng.sample(COLOUR_NAMES, bins)
    if bins <= len(SHAPES) and rng.random() < 0.5:
        shapes = rng.sample(list(SHAPES), bins)
        return "shape", [[f"{colour} {shape}" for colour in colours] for shape in shapes]
    return "colour", [[f"{colour} {shape}" for shape in SHAPES] for colour in colours]


def _in_order(world: World, layout: Layout) -> list[str]:
    """The misplaced objects from bin 1 on, and those on the table last."""
    return sorted(world.unsettled(layout), key=lambda item: place_of(layout, item) == TABLE)
