"""Group rows into packs of at most a number of tokens. Every row lands in exactly one pack."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

from torch.utils.data import Dataset, IterableDataset

Item = TypeVar("Item")

# How many waiting rows a pack may choose from. A stream holds this many in memory.
LOOKAHEAD = 256


def pack(
    measured: Iterable[tuple[Item, int]], budget: int, in_order: bool = False
) -> Iterator[list[Item]]:
    """Take items while they fit. Unless `in_order`, fill the gap with the longest waiting ones.

    Sorting by length would pack a little tighter, but give each batch rows of one kind.
    """
    source = iter(measured)
    waiting = list(islice(source, 1 if in_order else LOOKAHEAD))
    while waiting:
        items: list[Item] = []
        room = budget
        place: int | None = 0
        while place is not None:
            item, length = waiting.pop(place)
            items.append(item)
            room -= length
            waiting += islice(source, 1)
            place = _next_place(waiting, room)
        yield items


def _next_place(waiting: Sequence[tuple[Item, int]], room: int) -> int | None:
    if waiting and waiting[0][1] <= room:
        return 0
    fitting = (place for place, (_, length) in enumerate(waiting) if length <= room)
    return max(fitting, key=lambda place: waiting[place][1], default=None)


def plan_packs(
    lengths: Sequence[int], budget: int, multiple: int, seed: int | None
) -> list[list[int]]:
    """Packs of row numbers. As far as there are rows to part, their count is a `multiple`.

    That gives every rank a pack in every pass of an optimiser step, with no row repeated. With a
    `seed` of None, the rows keep their order.
    """
    measured = list(enumerate(lengths))
    if seed is not None:
        Random(seed).shuffle(measured)
    packs = list(pack(measured, budget, in_order=seed is None))
    for _ in range(min(-len(packs) % multiple, len(lengths) - len(packs))):
        packs.sort(key=len)
        largest = packs.pop()
        if seed is None:
            packs += [largest[: len(largest) // 2], largest[len(largest) // 2 :]]
        else:
            packs += [largest[::2], largest[1::2]]
    return sorted(packs) if seed is None else packs


class PackedDataset(Dataset[list[Mapping[str, Any]]]):
    """A dataset whose items are the lists of rows that `plan` names."""

    def __init__(self, rows: Any, plan: Sequence[Sequence[int]]) -> None:
        self.rows, self.plan = rows, plan

    def __len__(self) -> int:
        return len(self.plan)

    def __getitem__(self, index: int) -> list[Mapping[str, Any]]:
        return [self.rows[place] for place in self.plan[index]]


class PackedStream(IterableDataset[list[Mapping[str, Any]]]):
    """Packs of a stream whose rows give their length as "tokens"."""

    def __init__(self, rows: Iterable[Mapping[str, Any]], budget: int, in_order: bool) -> None:
        self.rows, self.budget, self.in_order = rows, budget, in_order

    def __iter__(self) -> Iterator[list[Mapping[str, Any]]]:
        return pack(((row, row["tokens"]) for row in self.rows), self.budget, self.in_order)
