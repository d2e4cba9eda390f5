"""Sequence packing: group whole rows into packs that fit a token budget."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

Item = TypeVar("Item")

# How many buffered rows a pack may choose from. A stream holds this many in memory.
LOOKAHEAD = 256


def pack(
    sized: Iterable[tuple[Item, int]], budget: int, in_order: bool = False
) -> Iterator[list[Item]]:
    """Greedy packing of (item, length) pairs. Unless `in_order`, gaps are filled best-fit.

    Sorting by length would pack a little tighter, but give each batch rows of one kind.
    """
    source = iter(sized)
    buffer = list(islice(source, 1 if in_order else LOOKAHEAD))
    while buffer:
        items: list[Item] = []
        room = budget
        index: int | None = 0
        while index is not None:
            item, length = buffer.pop(index)
            items.append(item)
            room -= length
            buffer += islice(source, 1)
            index = _next_index(buffer, room)
        yield items


def _next_index(buffer: Sequence[tuple[Item, int]], room: int) -> int | None:
    if buffer and buffer[0][1] <= room:
        return 0
    fitting = (index for index, (_, length) in enumerate(buffer) if length <= room)
    return max(fitting, key=lambda index: buffer[index][1], default=None)


def plan_packs(
    lengths: Sequence[int], budget: int, multiple: int, seed: int | None
) -> list[list[int]]:
    """Packs of row indices. Packs are split, if possible, until their count is a `multiple`.

    Every rank then has a pack for each accumulation step, with no row repeated. With a `seed` of
    None, the rows keep their order.
    """
    sized = list(enumerate(lengths))
    if seed is not None:
        Random(seed).shuffle(sized)
    packs = list(pack(sized, budget, in_order=seed is None))
    for _ in range(min(-len(packs) % multiple, len(lengths) - len(packs))):
        packs.sort(key=len)
        largest = packs.pop()
        if seed is None:
            packs += [largest[: len(largest) // 2], largest[len(largest) // 2 :]]
        else:
            packs += [largest[::2], largest[1::2]]
    return sorted(packs) if seed is None else packs


def pack_stream(
    rows: Iterable[Mapping[str, Any]], budget: int, in_order: bool
) -> Iterator[list[Mapping[str, Any]]]:
    """Pack a stream whose rows give their length as "tokens"."""
    return pack(((row, row["tokens"]) for row in rows), budget, in_order)
