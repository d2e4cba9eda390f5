"""Composes a room's errands from parts: small patterns of trips, which may share places."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zebra_cot.builders.visual_3d.embodied_cot.parameters import RoomParameters
from zebra_cot.builders.visual_3d.embodied_cot.world import CAPACITY, HOLDS_NOTHING, Status

# A thing's place, or its whole status, at the start and in the goal.
Trip = tuple[str, str]
Change = tuple[Status, Status]

# Each part's trips between its places 0, 1, 2 and so on, and its weight.
PARTS: dict[str, tuple[list[tuple[int, int]], int]] = {
    "single": ([(0, 1)], 3),
    "round trip": ([(0, 0)], 1),
    "relay": ([(0, 1), (1, 2)], 3),
    "gather": ([(0, 2), (1, 2)], 1),
    "spread": ([(0, 1), (0, 2)], 1),
    "swap": ([(0, 1), (1, 0)], 2),
    "long relay": ([(0, 1), (1, 2), (2, 3)], 2),
    "rotation": ([(0, 1), (1, 2), (2, 0)], 1),
}
PLACINGS = 20


@dataclass(frozen=True)
class Errands:
    """`bystanders` has the place of each thing that stays, and `structure` names the parts."""

    trips: list[Trip]
    bystanders: list[str]
    structure: str


def compose(
    rng: Random, places: Sequence[str], parameters: RoomParameters, round_trips: bool
) -> Errands | None:
    """None if the parts that were drawn do not fit the room, or block too few errands."""
    holders = [place for place in places if place not in HOLDS_NOTHING]
    parts = _sample_parts(rng, parameters.errands.sample(rng), round_trips)
    trips: list[Trip] = []
    for name in parts:
        if (placed := _place(rng, PARTS[name][0], holders, trips)) is None:
            return None
        trips += placed
    starts, ends = (Counter(trip[moment] for trip in trips) for moment in (0, 1))
    spare = [place for place in holders for _ in range(CAPACITY - max(starts[place], ends[place]))]
    if len(spare) < parameters.bystanders:
        return None
    # A bystander where one thing leaves and another arrives makes the second wait for the first.
    # Some stand elsewhere, so that a relay or a swap is not always blocked.
    rng.shuffle(spare)
    spare.sort(key=lambda place: not (starts[place] and ends[place] and rng.random() < 0.75))
    bystanders = spare[: parameters.bystanders]
    starts.update(bystanders)
    blocked = sum(starts[target] == CAPACITY and source != target for source, target in trips)
    if blocked < parameters.blocked:
        return None
    return Errands(trips, bystanders, "+".join(sorted(set(parts))))


def _sample_parts(rng: Random, errands: int, round_trips: bool) -> list[str]:
    """The largest first, as they are the hardest to fit."""
    # A lone swap or round trips would make too few distinct problems to fill the splits.
    banned = {"swap", "round trip"} if errands == 2 else set() if round_trips else {"round trip"}
    parts: list[str] = []
    while errands:
        names = [name for name, (trips, _) in PARTS.items() if len(trips) <= errands]
        names = [name for name in names if name not in banned]
        parts += rng.choices(names, [PARTS[name][1] for name in names])
        errands -= len(PARTS[parts[-1]][0])
    return sorted(parts, key=lambda name: -len(PARTS[name][0]))


def _place(
    rng: Random, part: list[tuple[int, int]], holders: list[str], taken: list[Trip]
) -> list[Trip] | None:
    """The part's trips between real places, none of which is overfull at the start or the end."""
    # Parts may meet, but not so that two trips become a swap or the same trip twice.
    linked = set(map(frozenset, taken))
    for _ in range(PLACINGS):
        chosen = rng.sample(holders, max(map(max, part)) + 1)
        trips = [(chosen[source], chosen[target]) for source, target in part]
        loads = Counter((moment, trip[moment]) for trip in taken + trips for moment in (0, 1))
        if max(loads.values()) <= CAPACITY and linked.isdisjoint(map(frozenset, trips)):
            return trips
    return None
