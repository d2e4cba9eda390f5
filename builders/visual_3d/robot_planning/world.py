"""The rules of moving objects between numbered places, and a planner for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import heappop, heappush
from itertools import accumulate, count
from typing import NamedTuple, Self

from zebra_cot.builders import State

# What each place holds, from the bottom up where objects are stacked. Place 0 is the bare table,
# which objects may leave but never return to.
Layout = tuple[tuple[str, ...], ...]
TABLE = 0
MAX_MOVES = 9


class Move(NamedTuple):
    item: str
    source: int
    target: int


@dataclass(frozen=True)
class World:
    start: Layout
    goal: Layout
    capacity: int
    stacked: bool

    @classmethod
    def from_state(cls, state: State) -> Self:
        start = (tuple(state["table"]), *map(tuple, state["start"]))
        return cls(start, ((), *map(tuple, state["goal"])), state["capacity"], state["stacked"])

    @property
    def items(self) -> list[str]:
        return [item for held in self.goal for item in held]

    @property
    def places(self) -> range:
        return range(1, len(self.goal))

    def home(self, item: str) -> int:
        return place_of(self.goal, item)

    def mirrored(self) -> Self:
        start, goal = ((layout[TABLE], *layout[:TABLE:-1]) for layout in (self.start, self.goal))
        return replace(self, start=start, goal=goal)

    def signature(self) -> list[list[int]]:
        """For each place, the goals of its unsettled objects, then (in towers) their goal order."""
        moving = self.unsettled(self.start)
        wanted = [[item for item in held if item in moving] for held in self.goal]
        signature = []
        for held in self.start:
            items = [item for item in held if item in moving]
            homes = [self.home(item) for item in items]
            heights = [wanted[home].index(item) for item, home in zip(items, homes, strict=True)]
            signature.append(homes + heights if self.stacked else sorted(homes))
        return signature

    def legal_moves(self, layout: Layout) -> Iterator[Move]:
        with_room = [place for place in self.places if len(layout[place]) < self.capacity]
        for source, held in enumerate(layout):
            for item in held[-1:] if self.stacked else held:
                yield from (Move(item, source, target) for target in with_room if target != source)

    def unsettled(self, layout: Layout) -> list[str]:
        """The objects that must still move. In a tower, all from the lowest wrong one upwards."""
        items: list[str] = []
        for held, wanted in zip(layout, self.goal, strict=True):
            if self.stacked:
                wrong = (n for n in range(len(held)) if held[n : n + 1] != wanted[n : n + 1])
                items += held[next(wrong, len(held)) :]
            else:
                items += (item for item in held if item not in wanted)
        return items

    def settles(self, layout: Layout, move: Move) -> bool:
        held, wanted = (*layout[move.target], move.item), self.goal[move.target]
        return held == wanted[: len(held)] if self.stacked else move.item in wanted

    def layouts(self, moves: Sequence[Move]) -> list[Layout]:
        """The layout before the first move, and after each move."""
        return list(accumulate(moves, moved, initial=self.start))


def place_of(layout: Layout, item: str) -> int:
    return next(place for place, held in enumerate(layout) if item in held)


def moved(layout: Layout, move: Move) -> Layout:
    places = list(layout)
    places[move.source] = tuple(item for item in layout[move.source] if item != move.item)
    places[move.target] += (move.item,)
    return tuple(places)


@lru_cache(maxsize=256)
def plan(world: World) -> tuple[Move, ...] | None:
    """A* search with pruning. Returns None if it finds no plan within MAX_MOVES.

    Settled objects never move, and a detour is considered only if no object can go straight to its
    goal. That is the reason that the thoughts give, but the plan may not be the shortest.
    """
    order = count()
    frontier: list[tuple[int, int, int, Layout, tuple[Move, ...]]] = [(0, 0, 0, world.start, ())]
    seen = set()
    while frontier:
        *_, layout, moves = heappop(frontier)
        if (key := layout if world.stacked else tuple(map(frozenset, layout))) in seen:
            continue
        seen.add(key)
        if not (unsettled := world.unsettled(layout)):
            return moves
        options = [move for move in world.legal_moves(layout) if move.item in unsettled]
        for move in [move for move in options if world.settles(layout, move)] or options:
            after = moved(layout, move)
            left = _heuristic(world, after)
            if (total := len(moves) + 1 + left) <= MAX_MOVES:
                heappush(frontier, (total, left, next(order), after, (*moves, move)))
    return None


def _heuristic(world: World, layout: Layout) -> int:
    """The A* heuristic: 1 for each unsettled object, or 2 if it must leave its pad and return."""
    unsettled = world.unsettled(layout)
    at_home = (
        item for held, own in zip(layout, world.goal, strict=True) for item in held if item in own
    )
    return len(unsettled) + sum(item in unsettled for item in at_home)
