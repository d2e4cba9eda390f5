"""Reading published Parquet a few rows at a time, from a disk or from the Hub."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub.errors import HfHubHTTPError

from zebra_cot.builders.published.names import find_config, fold
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS, Record
from zebra_cot.errors import InputError
from zebra_cot.io.limits import LimitError
from zebra_cot.io.parquet import ExpansionCheck, open_parquet
from zebra_cot.io.rejects import Reject
from zebra_cot.io.split_names import exact_split, is_split_column, without_split_words

BATCH_ROWS = 4


def config_of_file(path: PurePath) -> str | None:
    """The config in `<config>/train-*`, `<repository>/data/train-*` or `<config>.parquet`."""
    is_inner = path.parent.name == "data" or exact_split(path.parent.name)
    names = path.stem, (path.parent.parent if is_inner else path.parent).name
    configs = (find_config(name) or find_config(without_split_words(name)) for name in names)
    return next(filter(None, configs), None)


@dataclass(frozen=True)
class ParquetReader:
    """A file that cannot be read whole stops the command: its rows could not even be counted."""

    name: str
    open_file: Callable[[], IO[bytes]]

    def has_layout(self) -> bool:
        with self._open() as (_, parquet):
            return not _missing_columns(parquet)

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Record | Reject]:
        with self._open() as (file, parquet):
            if missing := _missing_columns(parquet):
                if len(missing) < len(TEXT_COLUMNS):
                    raise InputError(
                        f"{self.name} has no column {missing[0]!r}. Rename the column that holds "
                        "it, or move the file away."
                    )
                detail = f"no column {missing[0]!r}; {parquet.metadata.num_rows:,} rows"
                if not skip:
                    yield Reject(self.name, "Parquet file is not in the authors' layout", detail)
                return
            columns = None
            if only_splits and not (
                columns := [*filter(is_split_column, parquet.schema_arrow.names)]
            ):
                yield Record(self.name, {})  # stands for all its rows
                return
            expansion, start = ExpansionCheck(file, parquet, columns), 0
            for group in range(parquet.num_row_groups):
                end = start + parquet.metadata.row_group(group).num_rows
                if end > skip:
                    expansion.add(group)
                    batches = parquet.iter_batches(BATCH_ROWS, [group], columns, use_threads=False)
                    rows = (batch.slice(at, 1) for batch in batches for at in range(len(batch)))
                    for number, row in enumerate(rows, start):
                        if number >= skip:
                            yield _read_row(f"{self.name} row {number}", row)
                start = end

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes], pq.ParquetFile]]:
        try:
            with self.open_file() as file:
                yield file, open_parquet(file, check=False)
        except HfHubHTTPError:
            raise  # the connection's fault, not the file's
        except LimitError as error:
            raise LimitError(f"In {self.name}, a {error}.") from error
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{self.name} is cut or damaged, or is not Parquet ({error!s:.200}). "
                "Fetch it again, or move it away."
            ) from error


def _missing_columns(parquet: pq.ParquetFile) -> list[str]:
    columns = {fold(column) for column in parquet.schema_arrow.names}
    return [column for column in TEXT_COLUMNS if fold(column) not in columns]


def _read_row(where: str, row: pa.RecordBatch) -> Record | Reject:
    try:
        return Record(where, row.to_pylist()[0])
    except (OverflowError, ValueError) as error:
        return Reject(where, "row holds a damaged value", f"{error!s:.200}")
