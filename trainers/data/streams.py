"""Iterable datasets that are built from generator functions."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from random import Random
from typing import Any

import datasets
from torch.utils.data import IterableDataset, get_worker_info

from zebra_cot.hashing import derive_seed


class Stream(IterableDataset[Any]):
    """Calls `generate(*args)` again for each iteration, in each data loader worker."""

    def __init__(self, generate: Callable[..., Iterator[Any]], *args: Any) -> None:
        self.generate = partial(generate, *args)

    def __iter__(self) -> Iterator[Any]:
        return self.generate()


def read_epoch(rows: Any, epoch: int, seed: int | None) -> Iterator[dict[str, Any]]:
    """This worker's share of one epoch. A Dataset is reshuffled, unless `seed` is None."""
    if not isinstance(rows, datasets.Dataset):
        rows.set_epoch(epoch)
        return iter(rows)
    order = list(range(len(rows)))
    if seed is not None:
        Random(derive_seed(seed, epoch)).shuffle(order)
    worker = get_worker_info()
    return (rows[index] for index in (order[worker.id :: worker.num_workers] if worker else order))


def pad(rows: Iterable[dict[str, Any]], multiple: int) -> Iterator[dict[str, Any]]:
    """Pad an eval stream to a `multiple` of rows, with copies that are marked as padding.

    Otherwise accelerate would pad the ranks' last batches with copies that look like real rows.
    """
    total = 0
    for row in rows:
        total += 1
        yield row
    for _ in range(-total % multiple):
        yield {**row, "padding": True}
