"""Which rows of a config a site shows, read a few at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from zebra_cot.errors import InputError
from zebra_cot.io.parquet import open_parquet
from zebra_cot.manifest import Shard

BATCH_ROWS = 8
_KIND = ["task", "difficulty"]

# A shard, a row group of it, and a row of that.
Place = tuple[int, int, int]


def sample(
    folder: Path, shards: Sequence[Shard], limit: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Up to `limit` rows with their splits, in file order. Only their row groups are read."""
    wanted: dict[tuple[int, int], set[int]] = defaultdict(set)
    for number, group, offset in sorted(_choose(folder, shards, limit)):
        wanted[number, group].add(offset)
    for (number, group), offsets in wanted.items():
        with _open(folder / shards[number].file) as file:
            batches = file.iter_batches(BATCH_ROWS, [group], use_threads=False)
            rows = (batch.slice(n, 1) for batch in batches for n in range(len(batch)))
            for offset, row in enumerate(islice(rows, max(offsets) + 1)):
                if offset in offsets:
                    yield shards[number].split, row.to_pylist()[0]


def _choose(folder: Path, shards: Sequence[Shard], limit: int) -> list[Place]:
    """Take each split, task and difficulty in turn, so that a rare one is not crowded out."""
    kinds: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for number, shard in enumerate(shards):
        with _open(folder / shard.file) as file:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, _KIND, use_threads=False)
                for offset, kind in enumerate(zip(*table.to_pydict().values(), strict=True)):
                    if len(places := kinds[shard.split, *kind]) < limit:
                        places.append((number, group, offset))
    in_turn = chain.from_iterable(zip_longest(*kinds.values()))
    return [place for place in in_turn if place is not None][:limit]


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with open_parquet(path) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is missing or damaged. Restore it, or leave its config out with --configs."
        ) from error
