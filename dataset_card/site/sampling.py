"""Sampling the rows of a config that a site shows, with bounded memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from zebra_cot.io.entries import round_robin
from zebra_cot.io.parquet import open_shard
from zebra_cot.manifest import Shard

BATCH_ROWS = 8
_STRATUM_COLUMNS = ["task", "difficulty", "level"]

# The indices of a shard, a row group in it, and a row in that.
RowPosition = tuple[int, int, int]


def sample_rows(
    folder: Path, shards: Sequence[Shard], limit: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Up to `limit` rows with their splits, in file order. Only their row groups are read."""
    wanted: dict[tuple[int, int], set[int]] = defaultdict(set)
    for number, group, offset in sorted(_choose(folder, shards, limit)):
        wanted[number, group].add(offset)
    for (number, group), offsets in wanted.items():
        with open_shard(folder / shards[number].file) as file:
            batches = file.iter_batches(BATCH_ROWS, [group], use_threads=False)
            rows = (batch.slice(n, 1) for batch in batches for n in range(len(batch)))
            for offset, row in enumerate(islice(rows, max(offsets) + 1)):
                if offset in offsets:
                    yield shards[number].split, row.to_pylist()[0]


def _choose(folder: Path, shards: Sequence[Shard], limit: int) -> list[RowPosition]:
    """Stratified by split, task and level, so that a rare one is not crowded out."""
    strata: dict[tuple[str, ...], list[RowPosition]] = defaultdict(list)
    for number, shard in enumerate(shards):
        with open_shard(folder / shard.file) as file:
            columns = [name for name in _STRATUM_COLUMNS if name in file.schema_arrow.names]
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, columns, use_threads=False)
                for offset, stratum in enumerate(zip(*table.to_pydict().values(), strict=True)):
                    if len(positions := strata[shard.split, *stratum]) < limit:
                        positions.append((number, group, offset))
    return list(islice(round_robin(strata.values()), limit))
