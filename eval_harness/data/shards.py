"""Reading Parquet files a few rows at a time. A row's place is its number across the files."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from zebra_cot.errors import InputError
from zebra_cot.io import parquet
from zebra_cot.manifest import MANIFEST_NAME, Manifest, check_shard

_BATCH_ROWS = 16


def read_columns(files: Sequence[Path], columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    # A run on held-out rows reads two small columns of the train split, which may be 100 GB.
    _check_against_manifest(files, hash_train=False)
    for path in files:
        with open_parquet(path, columns) as file:
            # Asked for all its row groups at once, Arrow keeps each one that it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False):
                    yield from batch.to_pylist()


def read_rows_at(files: Sequence[Path], places: Set[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows at `places`, in file order. Row groups with none of them are not read."""
    _check_against_manifest(files, hash_train=True)
    start = 0
    for path in files:
        with open_parquet(path) as file:
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if not places.isdisjoint(range(start, end)):
                    yield from _chosen_in(file, group, start, places)
                start = end


@contextmanager
def open_parquet(path: Path, columns: Sequence[str] | None = None) -> Iterator[pq.ParquetFile]:
    try:
        with parquet.open_parquet(path, columns) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is missing or damaged. Build, import or download it again."
        ) from error


def _check_against_manifest(files: Sequence[Path], *, hash_train: bool) -> None:
    """Results carry the manifest's digest, so the rows must be the ones that it describes."""
    for folder in {path.parent for path in files}:
        if (folder.parent / MANIFEST_NAME).is_file():
            entry = Manifest.read(folder.parent).configs.get(folder.name)
            for shard in entry.shards if entry else ():
                if (path := folder / shard.file) in files:
                    check_shard(path, shard, checksum=hash_train or shard.split != "train")


def _chosen_in(
    file: pq.ParquetFile, group: int, start: int, places: Set[int]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for batch in file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
        for offset in range(len(batch)):
            if start + offset in places:
                yield start + offset, batch.slice(offset, 1).to_pylist()[0]
        start += len(batch)
