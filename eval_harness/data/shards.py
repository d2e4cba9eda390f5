"""Reading Parquet files a few rows at a time. A row's index runs across all the files."""

from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from zebra_cot.io.parquet import open_shard
from zebra_cot.manifest import MANIFEST_NAME, Manifest, check_shard
from zebra_cot.rows import FORMAT_2_COLUMNS

_BATCH_ROWS = 16


def read_columns(files: Sequence[Path], columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    # Do not hash the train split, which may be 100 GB, just to read two small columns.
    _check_against_manifest(files, hash_train=False)
    for path in files:
        with open_shard(path, columns) as file:
            stored = file.schema_arrow.names
            lacking = dict.fromkeys({*FORMAT_2_COLUMNS} & {*columns} - {*stored})
            present = [name for name in columns if name not in lacking]
            # One row group at a time: otherwise Arrow keeps every group that it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH_ROWS, [group], present, use_threads=False):
                    yield from (row | lacking for row in batch.to_pylist())


def read_rows_at(files: Sequence[Path], indices: Set[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows at `indices`, in file order. Row groups with none of them are not read."""
    _check_against_manifest(files, hash_train=True)
    start = 0
    for path in files:
        with open_shard(path) as file:
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if not indices.isdisjoint(range(start, end)):
                    yield from _rows_in_group(file, group, start, indices)
                start = end


def _check_against_manifest(files: Sequence[Path], *, hash_train: bool) -> None:
    """Results record the manifest's hash, so the shards must match the manifest."""
    for folder in {path.parent for path in files}:
        if (folder.parent / MANIFEST_NAME).is_file():
            entry = Manifest.read(folder.parent).configs.get(folder.name)
            for shard in entry.shards if entry else ():
                if (path := folder / shard.file) in files:
                    check_shard(path, shard, checksum=hash_train or shard.split != "train")


def _rows_in_group(
    file: pq.ParquetFile, group: int, start: int, indices: Set[int]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for batch in file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
        for offset in range(len(batch)):
            if start + offset in indices:
                yield start + offset, batch.slice(offset, 1).to_pylist()[0]
        start += len(batch)
