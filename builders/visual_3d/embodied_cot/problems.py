"""Samples a room's furniture and things around the moves that a task requires."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random

from zebra_cot.builders.task import State
from zebra_cot.builders.visual_3d.embodied_cot.things import KINDS, PAINTS
from zebra_cot.builders.visual_3d.embodied_cot.world import (
    CAPACITY,
    CONTAINERS,
    HOLDS_NOTHING,
    Status,
)

THING_COUNTS = {"easy": 4, "medium": 5, "hard": 6}
# The split depends on the errands' places, so many kinds of place are needed to fill the splits.
WALL_PIECES = (
    *("bookcase", "counter", "desk", "dresser", "mantel"),
    *("piano", "shelf", "sideboard", "sofa", "workbench"),
)
FLOOR_PIECES = ("bench", "chest", "crate", "ottoman", "stool", "table", "trolley")


@dataclass(frozen=True)
class Moves:
    """(start, goal) for each thing that moves, and the places that must start full."""

    changes: Sequence[tuple[Status, Status]]
    full: Sequence[str] = ()


def carried(*route: str) -> list[tuple[Status, Status]]:
    """One move of a plain thing between each pair of consecutive places."""
    return list(pairwise(Status(place, "plain") for place in route))


def with_side_errand(
    rng: Random, places: Sequence[str], moves: Moves, conditions: Sequence[tuple[str, str]]
) -> Moves:
    """Add one move that nothing blocks. `conditions` are its allowed (start, goal) conditions."""
    used = {status.place for change in moves.changes for status in change}
    free = [place for place in places if place not in HOLDS_NOTHING and place not in moves.full]
    unused = [place for place in free if place not in used]
    # Using a place that is otherwise unused increases the number of distinct problems.
    first = rng.choice(surfaces(unused) or unused)
    source, destination = rng.sample([first, rng.choice([p for p in free if p != first])], 2)
    was, wanted = rng.choice([c for c in conditions if (destination, c[1]) != ("fridge", "hot")])
    change = (Status(source, was), Status(destination, wanted))
    return Moves([*moves.changes, change], moves.full)


def furnish(rng: Random, fixtures: Sequence[str] = ()) -> list[str]:
    """Sample four pieces for the far wall, then two low ones in front, each from left to right."""
    wall = [*fixtures, *rng.sample(WALL_PIECES, 4 - len(fixtures))]
    return [*rng.sample(wall, 4), *rng.sample(FLOOR_PIECES, 2)]


def surfaces(places: Sequence[str]) -> list[str]:
    return [place for place in places if place not in CONTAINERS | HOLDS_NOTHING]


def sample_things(
    rng: Random, places: Sequence[str], moves: Moves, count: int, conditions: Sequence[str]
) -> list[State] | None:
    """Sample the things: those that move, plus distractors. None if every surface is full."""
    statuses = list(moves.changes)
    starts, ends = (Counter(pair[moment].place for pair in statuses) for moment in (0, 1))
    needed = [place for place in moves.full for _ in range(CAPACITY - starts[place])]
    spare = [
        place
        for place in places
        if place not in HOLDS_NOTHING and place not in moves.full
        for _ in range(CAPACITY - starts[place] - ends[place])
    ]
    extras = max(0, min(len(spare), count - len(statuses) - len(needed)))
    for place in [*needed, *rng.sample(spare, extras)]:
        fitting = [c for c in conditions if c != "hot" or place != "fridge"]
        statuses.append((status := Status(place, rng.choice(fitting)), status))
        starts[place] += 1
    if all(starts[place] == CAPACITY for place in surfaces(places)):
        return None
    # Use few kinds and colours, so that most things have a look-alike.
    looks = list(product(rng.sample(list(PAINTS), 3), rng.sample(list(KINDS), 3)))
    free_sides = {place: rng.sample(range(CAPACITY), CAPACITY) for place in starts}
    things: list[State] = [
        {
            "name": " ".join(look),
            "side": free_sides[start.place].pop(),
            "start": list(start),
            "goal": list(goal),
        }
        for look, (start, goal) in zip(rng.sample(looks, len(statuses)), statuses, strict=True)
    ]
    # Sorted, or the question's list would reveal which things move.
    return sorted(things, key=lambda thing: thing["name"])
