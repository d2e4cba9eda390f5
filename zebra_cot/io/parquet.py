"""Reading untrusted Parquet files, which may be truncated, incomplete or decompression bombs."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry
from zebra_cot.io.files import find_files
from zebra_cot.io.limits import MAX_EXPANSION, LimitError
from zebra_cot.io.rejects import Reject
from zebra_cot.manifest import Manifest, check_shard

MAX_ROW_GROUP_BYTES = 4_000_000_000
# What a whole file may unpack to beyond MAX_EXPANSION times its size.
EXPANSION_ALLOWANCE = 100_000_000
# Beyond this many rows, a file must store at least one byte per row, as distinct rows do.
ROW_ALLOWANCE = 20_000
# Even a null costs about this much as a Python object in a list.
BYTES_PER_VALUE = 32
# Rows may hold large images, so few are read at once.
BATCH_ROWS = 4

_NUMBERED = re.compile(r"(.*)-(\d+)-of-(\d+)(?:-[0-9a-f]+)?\.\w+")

ParquetSource = Path | IO[bytes]


def open_parquet(
    source: ParquetSource, columns: Collection[str] | None = None, *, check: bool = True
) -> pq.ParquetFile:
    """Check the unpacked size of `columns` (by default all). Read only those afterwards.

    Without `check`, the caller must pass each row group through an `ExpansionCheck`.
    """
    # With these settings Arrow reads the pages that a batch needs, not its whole row group.
    file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
    try:
        if check:
            expansion = ExpansionCheck(source, file, columns)
            for group in range(file.num_row_groups):
                expansion.add(group)
    except LimitError as error:
        file.close()
        raise LimitError(f"In {source}, a {error}.") from error
    return file


@contextmanager
def open_shard(
    path: Path, columns: Collection[str] | None = None, *, check: bool = True
) -> Iterator[pq.ParquetFile]:
    """Like `open_parquet`, for a dataset's shard. Damage found in the block is an InputError."""
    try:
        with open_parquet(path, columns, check=check) as file:
            yield file
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is missing or damaged ({error}). `zebra-cot validate` says how to repair it."
        ) from error


@dataclass(frozen=True)
class ParquetTable:
    """An open file, read as entries. A row group is checked, and fetched, only when reached."""

    name: str
    source: IO[bytes]
    file: pq.ParquetFile

    @property
    def columns(self) -> list[str]:
        return list(self.file.schema_arrow.names)

    def read(self, columns: list[str] | None = None, skip: int = 0) -> Iterator[Entry | Reject]:
        expansion, start = ExpansionCheck(self.source, self.file, columns), 0
        for group in range(self.file.num_row_groups):
            end = start + self.file.metadata.row_group(group).num_rows
            if end > skip:
                expansion.add(group)
                batches = self.file.iter_batches(BATCH_ROWS, [group], columns, use_threads=False)
                rows = (batch.slice(i, 1) for batch in batches for i in range(len(batch)))
                for number, row in enumerate(rows, start):
                    if number >= skip:
                        yield _entry(f"{self.name} row {number}", row)
            start = end


@contextmanager
def open_table(file: Path | Callable[[], IO[bytes]], name: str) -> Iterator[ParquetTable]:
    """`file` is a path, or a function that opens a file on the Hub. Damage is an InputError."""
    from huggingface_hub.errors import HfHubHTTPError  # slow to import

    try:
        with file.open("rb") if isinstance(file, Path) else file() as source:
            yield ParquetTable(name, source, open_parquet(source, check=False))
    except HfHubHTTPError:
        raise  # an OSError too, but the file is not at fault
    except LimitError as error:
        raise LimitError(f"In {name}, a {error}.") from error
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{name} is cut or damaged, or is not Parquet ({error!s:.200}). "
            "Download it again, or move it away."
        ) from error


def _entry(where: str, row: pa.RecordBatch) -> Entry | Reject:
    try:
        return Entry(where, row.to_pylist()[0])
    except (OverflowError, ValueError) as error:
        return Reject(where, "row holds a damaged value", f"{error!s:.200}")


class ExpansionCheck:
    """Refuses a decompression bomb before its values are loaded into memory."""

    def __init__(
        self, source: ParquetSource, file: pq.ParquetFile, columns: Collection[str] | None = None
    ) -> None:
        self._source, self._file = source, file
        leaves = [leaf.path for leaf in file.schema]
        self._leaves = [
            index
            for index, leaf in enumerate(leaves)
            if columns is None or any(f"{leaf}.".startswith(f"{name}.") for name in columns)
        ]
        self._excess_bytes = self._excess_rows = 0

    def add(self, number: int) -> None:
        """Count one row group against the file's allowances."""
        group = self._file.metadata.row_group(number)
        stored = sum(group.column(i).total_compressed_size for i in range(group.num_columns))
        chunks = {leaf: group.column(leaf) for leaf in self._leaves}
        size = sum(self._stated_size(leaf, chunk) for leaf, chunk in chunks.items())
        self._excess_rows += max(0, group.num_rows - stored)
        self._check(size, stored)
        # The footer counts a dictionary-encoded value once, however often it repeats.
        # In the worst case, every value is as long as its whole column chunk.
        repeating = {leaf: chunk for leaf, chunk in chunks.items() if _may_repeat(chunk)}
        worst = sum(c.num_values * c.total_uncompressed_size for c in repeating.values())
        if size + worst > min(MAX_ROW_GROUP_BYTES, MAX_EXPANSION * stored):
            for leaf, chunk in repeating.items():
                size -= chunk.total_uncompressed_size
                for length in self._lengths(number, leaf, chunk):
                    self._check(size := size + length, stored)
        self._excess_bytes += max(0, size - MAX_EXPANSION * stored)

    def _check(self, size: int, stored: int) -> None:
        if self._excess_bytes + size - MAX_EXPANSION * stored > EXPANSION_ALLOWANCE:
            raise LimitError(
                f"Parquet row group unpacks to over the limit of {MAX_EXPANSION} times its size"
            )
        if size > MAX_ROW_GROUP_BYTES:
            raise LimitError(
                f"Parquet row group is over the limit of {MAX_ROW_GROUP_BYTES:,} bytes"
            )
        if self._excess_rows > ROW_ALLOWANCE:
            raise LimitError("Parquet row group is over the limit of one row for each stored byte")

    def _stated_size(self, leaf: int, chunk: pq.ColumnChunkMetaData) -> int:
        width = max(BYTES_PER_VALUE, self._file.schema.column(leaf).length)
        return chunk.total_uncompressed_size + chunk.num_values * width

    def _lengths(self, group: int, leaf: int, chunk: pq.ColumnChunkMetaData) -> Iterator[int]:
        """The total string length of each batch of a column chunk, without expanding repeats."""
        # Arrow can keep only strings and bytes dictionary-encoded. Others are read in tiny batches.
        kind = self._file.schema.column(leaf).logical_type.type
        is_dictionary = kind in ("STRING", "NONE") and "DELTA_BYTE_ARRAY" not in chunk.encodings
        file = pq.ParquetFile(
            self._source,
            metadata=self._file.metadata,
            read_dictionary=[leaf] if is_dictionary else [],
            pre_buffer=False,
        )
        rows = max(1, chunk.num_values) if is_dictionary else 4
        for batch in file.reader.iter_batches(rows, [group], [leaf], use_threads=False):
            yield _string_bytes(batch.column(0))


def _may_repeat(chunk: pq.ColumnChunkMetaData) -> bool:
    return chunk.physical_type == "BYTE_ARRAY" and any(
        name.endswith("_DICTIONARY") or name == "DELTA_BYTE_ARRAY" for name in chunk.encodings
    )


def _string_bytes(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_string_bytes, array.flatten()))
    return _string_bytes(array.values) if pa.types.is_nested(array.type) else array.nbytes


def check_parquet_under(path: Path) -> None:
    """Check a file or folder before `datasets` reads it. Other faults are left to `datasets`."""
    if path.is_dir() and glob.has_magic(str(path.resolve())):
        raise InputError(
            f"`datasets` takes the *, ? or [ in {path.resolve()} for a pattern, and would read "
            "other files or none. Rename the folder."
        )
    try:
        configs = Manifest.read(path).configs
    except InputError:  # it has no manifest
        files = [path] if path.is_file() else find_files(path, ".parquet")
        check_complete(files if path.is_dir() else ())
    else:
        shards = {path / name / s.file: s for name, entry in configs.items() for s in entry.shards}
        for file, shard in shards.items():
            check_shard(file, shard, checksum=False)
        files = list(shards)
    for file in files:
        with suppress(OSError, pa.ArrowException):
            open_parquet(file).close()


def check_complete(files: Iterable[Path]) -> None:
    """Refuse a numbered series, such as train-00001-of-00003, that lacks a file."""
    series: defaultdict[tuple[Path, str], set[int]] = defaultdict(set)
    for file in files:
        if name := _NUMBERED.fullmatch(file.name):
            series[file.parent / name[1], name[3]].add(int(name[2]))
    for (stem, total), numbers in series.items():
        if len(numbers) < int(total):
            raise InputError(
                f"{stem.parent} has only {len(numbers)} of the {int(total)} files "
                f"{stem.name}-*-of-{total}. Download the rest, or to use only these, take "
                f"-of-{total} out of their names."
            )
