"""The unit of work: one shard, which a worker generates and writes by itself."""

import json
import math
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from zebra_cot.builders.building.versions import check_versions
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.builders.storage.shards import ShardWriter, shard_name
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.io.atomic import scratch_in, write_json
from zebra_cot.manifest import RowCounts, Shard
from zebra_cot.splits import split_sizes

# At about 100 kB a row, this gives the few hundred megabytes a file that the Hub recommends.
MAX_SHARD_ROWS = 4_000
# A shard's name has five digits for the count.
MAX_TRAIN_ROWS = 99_999 * MAX_SHARD_ROWS
PROGRESS_SECONDS = 0.25


@dataclass(frozen=True)
class PlannedShard:
    file: str
    split: str
    start: int
    stop: int

    @property
    def rows(self) -> int:
        return self.stop - self.start


def plan_shards(train_rows: int, test_rows: int | None = None) -> list[PlannedShard]:
    """Equal shards, whose number and size both grow as the square root of the split's rows.

    So 100 rows keep two workers busy, and a large build has many jobs but no tiny files.
    """
    if max(train_rows, test_rows or 0) > MAX_TRAIN_ROWS:
        raise InputError(f"A config holds at most {MAX_TRAIN_ROWS:,} rows a split. Ask for fewer.")
    planned = []
    for split, rows in split_sizes(train_rows, test_rows).items():
        count = max(math.ceil(math.sqrt(rows) / 5), math.ceil(rows / MAX_SHARD_ROWS))
        planned += [
            PlannedShard(
                shard_name(split, n, count), split, rows * n // count, rows * (n + 1) // count
            )
            for n in range(count)
        ]
    return planned


@dataclass(frozen=True)
class ShardResult:
    """Stored as JSON beside a finished shard. `counts` is a `RowCounts.as_dict()`."""

    shard: Shard
    counts: dict[str, Any]

    @staticmethod
    def path(shard_path: Path) -> Path:
        return shard_path.with_suffix(".json")

    @classmethod
    def read(cls, shard_path: Path) -> "ShardResult | None":
        with suppress(FileNotFoundError, ValueError):  # a power cut can leave it empty
            stored = json.loads(cls.path(shard_path).read_bytes())
            return cls(Shard(**stored["shard"]), stored["counts"])
        return None


@dataclass(frozen=True)
class ShardJob:
    """`target` is the folder for finished shards. Removing `scratch` stops the job."""

    config: str
    planned: PlannedShard
    rows: RowGenerator
    versions: dict[str, str]
    # Sent with the job, so that workers need not import `datasets`.
    schema: pa.Schema
    target: Path
    scratch: Path

    def __call__(self) -> tuple[str, ShardResult]:
        check_versions(self.config, self.versions)
        path = self.target / self.planned.file
        # A cluster runs a job again if its worker died before returning the result.
        return self.config, ShardResult.read(path) or self._write(path)

    def _write(self, path: Path) -> ShardResult:
        if not self.scratch.is_dir():
            raise ZebraError(
                f"A worker cannot see {self.scratch}. --out must be on a disk that every machine "
                "has at the same path."
            )
        split, counts = self.planned.split, RowCounts()
        writer = ShardWriter(self.scratch / f"{uuid.uuid4().hex}.part", self.schema)
        try:
            for index in self._indices():
                row = self.rows.row(split, index)
                writer.add(row)
                counts.add(row)
            result = ShardResult(replace(writer.finish(split), file=path.name), counts.as_dict())
        finally:
            writer.abort()
        writer.path.replace(path)
        with scratch_in(self.scratch):
            write_json(ShardResult.path(path), asdict(result))
        return result

    def _indices(self) -> Iterator[int]:
        """The row indices. Progress is reported as the size of a sparse file: one byte a row."""
        counter = self.scratch / f"{self.config}-{self.planned.file}.rows"
        counter.touch()
        next_report = 0.0
        for done, index in enumerate(range(self.planned.start, self.planned.stop)):
            if time.monotonic() >= next_report:
                os.truncate(counter, done)
                next_report = time.monotonic() + PROGRESS_SECONDS
            yield index
        os.truncate(counter, self.planned.rows)


def rows_done(scratch: Path) -> int:
    """The rows made so far by all the jobs that share this scratch folder."""
    return sum(counter.stat().st_size for counter in scratch.glob("*.rows"))
