"""Samples a room's furniture, and the things that its errands need."""

import math
from collections.abc import Sequence
from itertools import product
from random import Random

from zebra_cot.builders.task import State
from zebra_cot.builders.visual_3d.embodied_cot.errands import Change
from zebra_cot.builders.visual_3d.embodied_cot.room import wall_pieces
from zebra_cot.builders.visual_3d.embodied_cot.things import CLEAREST_PAINTS, KINDS, PAINTS
from zebra_cot.builders.visual_3d.embodied_cot.world import CAPACITY, Status

# The split depends on the errands' places, so many kinds of place are needed to fill the splits.
WALL_PIECES = (
    *("bookcase", "counter", "desk", "dresser", "mantel"),
    *("piano", "shelf", "sideboard", "sofa", "workbench"),
)
FLOOR_PIECES = ("bench", "chest", "crate", "ottoman", "stool", "table", "trolley")


def sample_pieces(rng: Random, kinds: Sequence[str], count: int) -> list[str]:
    """Once every kind is used, the next of its kind is numbered, as in "desk 2"."""
    order = rng.sample(kinds, len(kinds))
    turns = (divmod(n, len(kinds)) for n in range(count))
    return [f"{order[n]} {turn + 1}" if turn else order[n] for turn, n in turns]


def furnish(rng: Random, count: int, fixtures: Sequence[str]) -> list[str]:
    """The pieces along the far wall, then the low ones in front, each from left to right."""
    along = wall_pieces(count)
    wall = [*fixtures, *sample_pieces(rng, WALL_PIECES, along - len(fixtures))]
    return [*rng.sample(wall, along), *sample_pieces(rng, FLOOR_PIECES, count - along)]


def sample_things(
    rng: Random, changes: Sequence[Change], bystanders: Sequence[str], conditions: Sequence[str]
) -> list[State]:
    """A thing for each change, and one that stays on each of the places in `bystanders`."""
    statuses = list(changes)
    for place in bystanders:
        fitting = [c for c in conditions if c != "hot" or place != "fridge"]
        statuses.append((status := Status(place, rng.choice(fitting)), status))
    # Use few kinds and colours, so that most things have a look-alike.
    kinds = rng.sample(list(KINDS), 3 if len(statuses) <= 9 else len(KINDS))
    colours = max(3, math.ceil(len(statuses) / len(kinds)))
    looks = list(product(rng.sample(PAINTS[: max(colours, CLEAREST_PAINTS)], colours), kinds))
    free_sides = {start.place: rng.sample(range(CAPACITY), CAPACITY) for start, _ in statuses}
    things: list[State] = [
        {
            "name": " ".join(look),
            "side": free_sides[start.place].pop(),
            "start": list(start),
            "goal": list(goal),
        }
        for look, (start, goal) in zip(rng.sample(looks, len(statuses)), statuses, strict=True)
    ]
    return sorted(things, key=lambda thing: thing["name"])
