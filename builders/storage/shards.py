"""Parquet shards: writing them, and checking that one is ours and intact."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from zebra_cot.hashing import file_hash
from zebra_cot.manifest import FORMAT_VERSION, Shard, checksum_problem
from zebra_cot.rows import Row, row_features

# Streaming reads a whole row group before it yields a row, so groups are small.
ROW_GROUP_ROWS = 100
# Encoding a group takes several times its size in memory, and a row can run to megabytes.
ROW_GROUP_BYTES = 32_000_000
SHARD_BYTES = 400_000_000
# Lower levels miss the redundancy between a trace's pictures. Higher ones are slow, for little.
ZSTD_LEVEL = 9
FORMAT_KEY = "zebra_cot_format_version"


def shard_name(split: str, number: int, count: int) -> str:
    return f"{split}-{number:05d}-of-{count:05d}.parquet"


def is_our_shard(path: Path) -> bool:
    try:
        return FORMAT_KEY.encode() in (pq.read_metadata(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False


def is_intact(path: Path, shard: Shard) -> bool:
    return checksum_problem(path, shard) is None


class ShardWriter:
    """Streams rows into one file, holding at most a row group of them."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.path = path
        self._schema = schema
        # Without a dictionary the footer states true sizes, so readers need not measure the rows.
        self._writer = pq.ParquetWriter(
            path, schema, compression="zstd", compression_level=ZSTD_LEVEL, use_dictionary=False
        )
        self._writer.add_key_value_metadata({FORMAT_KEY: str(FORMAT_VERSION)})
        self._buffer: list[Row] = []
        self._rows = 0
        self.buffered_bytes = 0
        self.written_bytes = 0

    def add(self, row: Row) -> None:
        self._buffer.append(row)
        self._rows += 1
        # An imported row's `original` may hold pictures too.
        self.buffered_bytes += sum(len(image["bytes"]) for image in row["images"])
        self.buffered_bytes += len(row["original"] or "")
        if len(self._buffer) == ROW_GROUP_ROWS or self.buffered_bytes >= ROW_GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._buffer:
            self._writer.write_table(pa.Table.from_pylist(self._buffer, self._schema))
            self._buffer, self.buffered_bytes = [], 0
            self.written_bytes = self.path.stat().st_size

    def finish(self, split: str) -> Shard:
        self.flush()
        self._writer.close()
        # A network disk may report that it is full only now.
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
        return Shard(
            self.path.name, split, self._rows, self.path.stat().st_size, file_hash(self.path)
        )

    def abort(self) -> None:
        with suppress(OSError, pa.ArrowException):  # the footer may not fit on a full disk
            self._writer.close()
        self._writer.is_open = False


class SplitWriter:
    """Streams rows into as many shards as they need, in `folder`."""

    def __init__(self, folder: Path, split: str) -> None:
        self._folder = folder
        self._split = split
        self.finished: list[Shard] = []
        self.open_shard: ShardWriter | None = None

    def add(self, row: Row) -> None:
        if self.open_shard is None:
            self._folder.mkdir(exist_ok=True)
            path = self._folder / f"{self._split}-{len(self.finished)}.part"
            self.open_shard = ShardWriter(path, row_features().arrow_schema)
        self.open_shard.add(row)
        if self.open_shard.written_bytes >= SHARD_BYTES:
            self.close_shard()

    def close_shard(self) -> list[Shard]:
        """Finish the open shard. Returns the shards so far, still under their temporary names."""
        if self.open_shard is not None:
            self.finished.append(self.open_shard.finish(self._split))
            self.open_shard = None
        return self.finished

    def finish(self) -> list[Shard]:
        """Rename the shards to their final names, which include the number of shards."""
        self.close_shard()
        shards = []
        for number, part in enumerate(self.finished):
            name = shard_name(self._split, number, len(self.finished))
            (self._folder / part.file).rename(self._folder / name)
            shards.append(replace(part, file=name))
        return shards
