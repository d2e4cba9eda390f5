"""The rules of moving objects between numbered places."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

from zebra_cot.builders import State

# What each place holds, from the bottom up where objects are stacked. Place 0 is the bare table,
# which objects may leave but never return to.
Layout = tuple[tuple[str, ...], ...]
TABLE = 0


class Move(NamedTuple):
    """A detour has `makes_way_for`: the object that it helps towards its goal."""

    item: str
    source: int
    target: int
    makes_way_for: str | None = None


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
        return self._homes[item]

    @cached_property
    def _homes(self) -> dict[str, int]:
        return {item: place for place, held in enumerate(self.goal) for item in held}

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

    def has_room(self, layout: Layout, place: int) -> bool:
        return len(layout[place]) < self.capacity

    def allows(self, layout: Layout, move: Move) -> bool:
        is_free = not self.stacked or layout[move.source][-1] == move.item
        return is_free and move.target != move.source and self.has_room(layout, move.target)

    def direct_moves(self, layout: Layout) -> Iterator[Move]:
        """The legal moves that settle an object: from place 1 on, and from the table last."""
        for source in (*self.places, TABLE):
            for item in layout[source][-1:] if self.stacked else layout[source]:
                move = Move(item, source, self.home(item))
                if self.allows(layout, move) and self.settles(layout, move):
                    yield move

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
