"""Reading a dataset folder's rows in order, with the columns of the current format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.parquet import BATCH_ROWS, open_parquet
from zebra_cot.manifest import Manifest, Shard, check_shard
from zebra_cot.rows import level_of


def choose_shards(folder: Path, configs: Sequence[str], splits: Sequence[str]) -> dict[Path, Shard]:
    chosen = Manifest.read(folder).select(configs, splits).items()
    shards = {folder / config / shard.file: shard for config, own in chosen for shard in own}
    if not shards:
        raise InputError(f"{folder} has no rows in the chosen configs and splits.")
    for path, shard in shards.items():
        check_shard(path, shard, checksum=False)  # before hours are spent on the others
    return shards


def read_shard(path: Path, shard: Shard) -> Iterator[dict[str, Any]]:
    check_shard(path, shard)
    with open_parquet(path) as parquet:
        for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False):
            yield from ({"steps": None, **row, "level": level_of(row)} for row in batch.to_pylist())
