"""Reading CSV tables, with any separator, title rows and spelling of the column names."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, normalise_name
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.text import check_utf8, open_text, truncated

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
# A title or notes may stand above the header, which must come within this many lines.
HEADER_WITHIN = 50


@dataclass(frozen=True)
class Column:
    """A header cell matches its `name`, an alias or the regex `pattern`, once normalised."""

    name: str
    aliases: Sequence[str] = ()
    required: bool = False
    pattern: str | None = None

    def matches(self, cell: str) -> bool:
        name = normalise_name(cell)
        return name in map(normalise_name, (self.name, *self.aliases)) or bool(
            self.pattern and re.fullmatch(self.pattern, name)
        )


def read_table(
    path: Path,
    columns: Sequence[Column],
    name: str | None = None,
    is_data: Callable[[Sequence[str]], bool] = lambda cells: False,
) -> Iterator[Entry | Reject]:
    """Stream a table's rows, skipping empty rows and repeats of the header.

    An entry has each of `columns` under its `name`, empty if the file lacks it, and the file's
    other columns as they are spelled. The header is the first line with every required column.
    If `is_data` accepts an earlier line, there is no header and the order of `columns` applies.
    """
    name = name or path.name
    with open_text(path) as lines:
        top = list(islice(lines, HEADER_WITHIN))
        start, separator, header = _find_header(path, top, columns, is_data)
        indices = _column_indices(path, header or [column.name for column in columns], columns)
        others = {cell: i for i, cell in enumerate(header) if i not in indices.values()}
        # Some tables omit empty cells at the end of a row, so a short row alone proves nothing.
        widths: set[int] = set()
        needed = max((indices[c.name] + 1 for c in columns if c.required), default=0)
        for row in _split_rows(chain(top[start:], lines), separator, name, start):
            if isinstance(row, Reject):
                yield row
                continue
            where, cells = row
            if not any(cells) or cells == header:
                continue
            is_last = lines.is_mid_line and where == f"{name}:{lines.line_number}"
            if header and is_last and len(cells) < min(widths, default=needed):
                raise truncated(where)
            widths.add(len(cells))
            if header and any(cells[len(header) :]):
                yield Reject(where, "has more cells than the header")
                continue
            fields = {key: cells[i] for key, i in others.items() if i < len(cells)}
            fields |= {column.name: "" for column in columns}
            try:
                fields |= {
                    key: check_utf8(cells[i]) for key, i in indices.items() if i < len(cells)
                }
            except UnusableError as error:
                yield error.at(where)
            else:
                yield Entry(where, fields)


def _find_header(
    path: Path, top: list[str], columns: Sequence[Column], is_data: Callable[[Sequence[str]], bool]
) -> tuple[int, str, list[str]]:
    """The number of lines above the table, its separator, and its header if it has one."""
    required = [column for column in columns if column.required]
    fewest_missing = required
    for number, line in enumerate(top):
        readings: dict[str, list[str]] = {s: next(_reader([line], s), []) for s in SEPARATORS}
        for separator in sorted(readings, key=lambda separator: -len(readings[separator])):
            cells = [cell.strip() for cell in readings[separator]]
            missing = [column for column in required if not any(map(column.matches, cells))]
            if not missing or is_data(cells):
                return number, separator, [] if missing else cells
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        f"{path} lacks the column {fewest_missing[0].name!r}. No header in its first "
        f"{HEADER_WITHIN} lines names {' and '.join(column.name for column in required)}. Save it "
        "as UTF-8 CSV, with commas, semicolons or tabs between the columns."
    )


def _column_indices(path: Path, header: list[str], columns: Sequence[Column]) -> dict[str, int]:
    indices = {}
    for column in columns:
        found = [index for index, cell in enumerate(header) if column.matches(cell)]
        if len(found) > 1:
            names = " and ".join(repr(header[index]) for index in found)
            raise InputError(f"In {path}, {names} could each be {column.name}. Keep one of them.")
        if found:
            indices[column.name] = found[0]
    return indices


def _split_rows(
    lines: Iterator[str], separator: str, name: str, lines_above: int
) -> Iterator[tuple[str, list[str]] | Reject]:
    reader = _reader(lines, separator, strict=True)
    while True:
        first = reader.line_num + 1
        where = f"{name}:{lines_above + first}"
        try:
            yield where, [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # An unclosed quote swallows an unknown number of the rows after it.
            if reader.line_num > first or "end of data" in str(error):
                raise InputError(
                    f"A quote on line {lines_above + first} of {name} is not closed. Close it, or "
                    "if the file is cut off, download it again."
                ) from error
            yield Reject(where, "has a stray quote", str(error))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
