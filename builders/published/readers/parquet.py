"""Reading Parquet in the authors' layout, from a disk or from the Hub."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from zebra_cot.builders.published.names import find_config
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, normalise_name
from zebra_cot.io.parquet import ParquetTable, open_table
from zebra_cot.io.rejects import Reject
from zebra_cot.io.split_names import exact_split, is_split_column, without_split_words


def config_of_file(path: PurePath) -> str | None:
    """The config in `<config>/train-*`, `<repository>/data/train-*` or `<config>.parquet`."""
    is_inner = path.parent.name == "data" or exact_split(path.parent.name)
    names = path.stem, (path.parent.parent if is_inner else path.parent).name
    configs = (find_config(name) or find_config(without_split_words(name)) for name in names)
    return next(filter(None, configs), None)


@dataclass(frozen=True)
class ParquetReader:
    """A damaged file stops the command, since its rows could not even be counted as rejects."""

    name: str
    file: Path | Callable[[], IO[bytes]]

    def has_layout(self) -> bool:
        with open_table(self.file, self.name) as table:
            return not _missing_columns(table)

    def read(self, skip: int = 0, only_splits: bool = False) -> Iterator[Entry | Reject]:
        with open_table(self.file, self.name) as table:
            if missing := _missing_columns(table):
                if len(missing) < len(TEXT_COLUMNS):
                    raise InputError(
                        f"{self.name} has no column {missing[0]!r}. Rename the column that holds "
                        "it, or move the file away."
                    )
                detail = f"no column {missing[0]!r}; {table.file.metadata.num_rows:,} rows"
                if not skip:
                    yield Reject(self.name, "Parquet file is not in the authors' layout", detail)
            elif not only_splits:
                yield from table.read(skip=skip)
            elif columns := [*filter(is_split_column, table.columns)]:
                yield from table.read(columns, skip)
            else:
                yield Entry(self.name, {})  # no row states a split, so one entry stands for all


def _missing_columns(table: ParquetTable) -> list[str]:
    columns = set(map(normalise_name, table.columns))
    return [column for column in TEXT_COLUMNS if normalise_name(column) not in columns]
