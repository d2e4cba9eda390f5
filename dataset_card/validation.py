"""`zebra-cot validate`: check a dataset folder's integrity, offline and read-only."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from threading import Event

import pyarrow as pa
from tqdm.auto import tqdm

from zebra_cot.builders.levels import format_levels
from zebra_cot.dataset_card.card_checks import card_faults
from zebra_cot.dataset_card.row_checks import row_faults
from zebra_cot.errors import InputError
from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.io.limits import LimitError
from zebra_cot.io.parquet import open_parquet
from zebra_cot.manifest import (
    MANIFEST_NAME,
    ConfigEntry,
    Manifest,
    RowCounts,
    Shard,
    checksum_problem,
)
from zebra_cot.rows import FORMAT_2_COLUMNS, row_features

BATCH_ROWS = 8
MAX_DEFAULT_WORKERS = 8
BUILD_FLAGS = {
    "rows": "--rows",
    "test_rows": "--test-rows",
    "seed": "--seed",
    "image_size": "--image-size",
    "tasks": "--tasks",
    "difficulties": "--difficulty",
}


@dataclass(frozen=True)
class Fault:
    """`file` is relative to the folder, and `row` counts from 0 within it."""

    file: str
    problem: str
    remedy: str
    row: int | None = None
    row_id: str | None = None

    def __str__(self) -> str:
        where = "" if self.row is None else f", row {self.row} ({self.row_id!r:.120})"
        return f"{self.file}{where}: {self.problem}."


@dataclass
class ValidationReport:
    manifest: Manifest
    faults: list[Fault]

    @property
    def passed(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        if self.passed:
            shards = self.manifest.shards.values()
            rows = sum(shard.rows for shard in shards)
            return f"Valid. Checked the card, shards: {len(shards):,}, rows: {rows:,}."
        lines = []
        for remedy, faults in groupby(self.faults, key=lambda fault: fault.remedy):
            lines += [*map(str, faults), f"  {remedy}"]
        return "\n".join([*lines, f"Not valid. Faults: {len(self.faults):,}."])


@dataclass
class _ShardScan:
    """One shard's faults and row counts."""

    faults: list[Fault] = field(default_factory=list)
    counts: RowCounts = field(default_factory=RowCounts)


def validate(folder: str | os.PathLike[str], *, workers: int | None = None) -> ValidationReport:
    """Check the card, every shard's checksum, and every row. Each worker holds a few rows."""
    folder = Path(folder)
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    manifest = Manifest.read(folder)
    if not manifest.configs:
        raise InputError(f"{folder / MANIFEST_NAME} lists no config. Build or import one.")
    remedy = f"Write the card again: zebra-cot validate {shlex.quote(str(folder))} --rewrite-card"
    faults = [Fault(CARD_NAME, problem, remedy) for problem in card_faults(folder, manifest)]
    total = sum(entry.rows for entry in manifest.configs.values())
    # Threads will do, since hashing and decoding release the GIL.
    pool = ThreadPoolExecutor(workers or min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS))
    stopped = Event()
    with pool, tqdm(desc="validate", total=total, unit="row", disable=None) as bar:

        def advance(rows: int) -> None:
            if stopped.is_set():
                raise KeyboardInterrupt  # or Ctrl-C would wait for a whole shard
            bar.update(rows)

        try:
            jobs = {
                config: [
                    pool.submit(_scan_shard, folder, config, entry, shard, advance)
                    for shard in entry.shards
                ]
                for config, entry in manifest.configs.items()
            }
            for config, entry in manifest.configs.items():
                scans = [job.result() for job in jobs[config]]
                in_shards = [fault for scan in scans for fault in scan.faults]
                faults += in_shards or _miscounts(folder, config, entry, scans)
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return ValidationReport(manifest, faults)


def _scan_shard(
    folder: Path, config: str, entry: ConfigEntry, shard: Shard, advance: Callable[[int], None]
) -> _ShardScan:
    scan, name, remedy = _ShardScan(), f"{config}/{shard.file}", _remedy(folder, config, entry)
    if problem := checksum_problem(folder / name, shard):
        scan.faults.append(Fault(name, problem, remedy))
    else:
        # The checksum matches, so rebuilding would give the same faults.
        remedy = f"It was written with these faults. Correct what made {config}, and replace it."
    try:
        with open_parquet(folder / name) as file:
            if problems := list(_schema_problems(file.schema_arrow, entry.format_version)):
                scan.faults += [Fault(name, problem, remedy) for problem in problems]
                return scan
            if (rows := file.metadata.num_rows) != shard.rows:
                miscount = f"it has {rows:,} rows, where the manifest says {shard.rows:,}"
                scan.faults.append(Fault(name, miscount, remedy))
            batches = file.iter_batches(BATCH_ROWS, use_threads=False)
            for number, row in enumerate(row for batch in batches for row in batch.to_pylist()):
                scan.faults += [
                    Fault(name, problem, remedy, number, row["id"])
                    for problem in row_faults(row, config)
                ]
                scan.counts.add(row)
                advance(1)
    except LimitError as error:
        scan.faults.append(Fault(name, f"a {error.__cause__}", remedy))
    except (OSError, UnicodeDecodeError, pa.ArrowException):
        if not problem:
            scan.faults.append(Fault(name, "it cannot be read as Parquet", remedy))
    return scan


def _schema_problems(schema: pa.Schema, format_version: int) -> Iterator[str]:
    for column in row_features().arrow_schema:
        if format_version == 1 and column.name in FORMAT_2_COLUMNS:
            continue
        if schema.names.count(column.name) != 1:
            yield f"it lacks the column {column.name}"
        elif schema.field(column.name).type != column.type:
            yield f"its column {column.name} has another type than the format's"


def _miscounts(
    folder: Path, config: str, entry: ConfigEntry, scans: Sequence[_ShardScan]
) -> list[Fault]:
    """Check the manifest's row counts, from which the card takes its figures and licence."""
    remedy = f"Restore {MANIFEST_NAME}, or delete {folder / config} and make it again."
    found = RowCounts(scan.counts.as_dict() for scan in scans).as_dict()
    return [
        Fault(MANIFEST_NAME, f"its {name} of {config} are not those of the rows", remedy)
        for name, counts in found.items()
        if counts != getattr(entry, name)
    ]


def _remedy(folder: Path, config: str, entry: ConfigEntry) -> str:
    if "refined" in entry.settings:
        return f"Restore the files from a copy, or repeat the `refine` command that made {config}."
    if entry.origin == "generated":
        return f"This rebuilds only the damaged shards: {_build_command(folder, config, entry)}"
    made_from = entry.settings.get("input", "its input")
    return f"Restore the files from a copy, or make {config} again from {made_from}."


def _build_command(folder: Path, config: str, entry: ConfigEntry) -> str:
    words = ["zebra-cot", "build", config, "--out", str(folder)]
    for name, flag in BUILD_FLAGS.items():
        value = entry.settings.get(name)
        values = value if isinstance(value, list | tuple) else [value]
        if value is not None and values:
            words += [flag, *map(str, values)]
    for name, flag in (("levels", "--levels"), ("test_levels", "--test-levels")):
        if levels := entry.settings.get(name):
            words += [flag, format_levels(levels)]
    for name, value in entry.settings.get("parameters", {}).items():
        words += ["--set", f"{name}={value}"]
    switches = filter(entry.settings.get, ("brief", "hold_out_structures"))
    return shlex.join([*words, *(f"--{name.replace('_', '-')}" for name in switches)])
