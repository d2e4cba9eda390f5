"""Users' CSV tables and other text files, as downloads and spreadsheets really leave them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from zebra_cot.errors import InputError
from zebra_cot.io.limits import MAX_EXPANSION, LimitError
from zebra_cot.io.rejects import Reject

COMPRESSIONS = {".zst": "zstd", ".gz": "gzip", ".bz2": "bz2"}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
MAX_LINE_LENGTH = 100_000
# Real tables and games unpack to five or ten times their size.
EXPANSION_CHECKED_FROM = 10_000_000
# A title or notes may stand above the header, which must come within this many lines.
HEADER_WITHIN = 50


@dataclass(frozen=True)
class Column:
    """A header names it by `name` or an alias, whatever the case, spaces and punctuation."""

    name: str
    aliases: Sequence[str] = ()
    required: bool = False

    def is_named(self, cell: str) -> bool:
        return _folded(cell) in map(_folded, (self.name, *self.aliases))


@dataclass(frozen=True)
class TableRow:
    """`cells` has every column asked for, by name. One that the file lacks is empty.

    `others` has the header's other columns.
    """

    where: str
    cells: dict[str, str]
    others: dict[str, str] = field(default_factory=dict)


class TextLines:
    """The lines of a file, counted, and refused if they are too long to be what was asked for."""

    def __init__(self, file: io.TextIOWrapper, path: Path) -> None:
        self._file, self._path = file, path
        self.count = self.characters = 0
        self.is_unended = False  # the last line so far has no line break
        self._most = max(EXPANSION_CHECKED_FROM, MAX_EXPANSION * path.stat().st_size)

    def readline(self) -> str:
        line = self._file.readline(MAX_LINE_LENGTH + 1)
        self.count += bool(line)
        self.is_unended = not line.endswith("\n") if line else self.is_unended
        self.characters += len(line)
        if self.characters > self._most:
            raise LimitError(
                f"{self._path} unpacks to over the limit of {MAX_EXPANSION} times its size. "
                "If it is sound, unpack it first."
            )
        if len(line) > MAX_LINE_LENGTH:
            raise LimitError(
                f"Line {self.count} of {self._path} has over {MAX_LINE_LENGTH:,} characters. "
                "Check that this is the right file, and that it has kept its line breaks."
            )
        if "\0" in line:
            raise InputError(f"{self._path} is not UTF-8 text. Unpack it, or save it as UTF-8.")
        return line

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")


def content_suffix(path: Path) -> str:
    """As in ".csv", for both "a.CSV" and "a.csv.zst"."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextLines]:
    """UTF-8 with any line ends, unpacked as it is read if the name says that it is compressed."""
    try:
        with pa.input_stream(path, COMPRESSIONS.get(path.suffix.lower())) as stream:
            yield TextLines(io.TextIOWrapper(stream, "utf-8-sig", errors="replace"), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}. Check or fetch the file again.") from error


def check_jsonl_ends(source: Path) -> None:
    """Refuse a JSONL file that ends within a record, be it `source` or near the top of it."""
    # No source keeps its JSONL deeper, and one may hold millions of pictures there.
    for path in (source, *source.glob("*.jsonl"), *source.glob("*/*.jsonl")):
        if path.suffix.lower() == ".jsonl" and path.is_file() and not path.name.startswith("."):
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - MAX_LINE_LENGTH))
                last = file.read().rstrip().rpartition(b"\n")[2].lstrip()
            if last.endswith(b"\0") or (last.startswith(b"{") and not last.endswith(b"}")):
                raise InputError(
                    f"{path} is cut off in its last line. Fetch it again, or remove that line."
                )


def read_table(
    path: Path,
    columns: Sequence[Column],
    is_data: Callable[[Sequence[str]], bool] = lambda cells: False,
) -> Iterator[TableRow | Reject]:
    """Stream a table's rows. Empty rows and repeats of the header are passed over.

    The header is the first line that names every required column. If `is_data` holds for a
    line before that, the table has no header and its cells are in the order of `columns`.
    """
    with open_text(path) as lines:
        top = list(islice(lines, HEADER_WITHIN))
        start, separator, header = _find_start(path, top, columns, is_data)
        places = _places(path, header or [column.name for column in columns], columns)
        unasked = [(name, at) for at, name in enumerate(header) if at not in places.values()]
        widths: set[int] = set()
        for row in _split(path, chain(top[start:], lines), separator, start):
            if isinstance(row, Reject):
                yield row
                continue
            where, cells = row
            if not any(cells) or cells == header:
                continue
            # Some tables leave out their empty last cells. In one that does not, this is a cut.
            is_last = lines.is_unended and where == f"line {lines.count}"
            if header and is_last and widths and len(cells) < min(widths):
                raise InputError(
                    f"{path} is cut off in {where}. Fetch it again, or end that row with a "
                    "line break."
                )
            widths.add(len(cells))
            if header and any(cells[len(header) :]):
                yield Reject(where, "has more cells than the header")
                continue
            found = {name: cells[place] for name, place in places.items() if place < len(cells)}
            asked = {column.name: found.get(column.name, "") for column in columns}
            yield TableRow(
                where, asked, {name: cells[at] for name, at in unasked if at < len(cells)}
            )


def _find_start(
    path: Path, top: list[str], columns: Sequence[Column], is_data: Callable[[Sequence[str]], bool]
) -> tuple[int, str, list[str]]:
    """The number of lines above the table, its separator, and its header if it has one."""
    for number, line in enumerate(top):
        readings: dict[str, list[str]] = {s: next(_reader([line], s), []) for s in SEPARATORS}
        for separator in sorted(readings, key=lambda separator: -len(readings[separator])):
            cells = [cell.strip() for cell in readings[separator]]
            if _is_header(cells, columns):
                return number, separator, cells
            if is_data(cells):
                return number, separator, []
    required = ", ".join(column.name for column in columns if column.required)
    raise InputError(
        f"No header in the first {HEADER_WITHIN} lines of {path} names {required}. Save it as "
        "UTF-8 CSV, with commas, semicolons or tabs between the columns."
    )


def _places(path: Path, header: list[str], columns: Sequence[Column]) -> dict[str, int]:
    places = {}
    for column in columns:
        found = [place for place, cell in enumerate(header) if column.is_named(cell)]
        if len(found) > 1:
            names = ", ".join(repr(header[place]) for place in found)
            raise InputError(f"In {path}, {names} could each be {column.name}. Keep one of them.")
        if found:
            places[column.name] = found[0]
    return places


def _split(
    path: Path, lines: Iterator[str], separator: str, lines_above: int
) -> Iterator[tuple[str, list[str]] | Reject]:
    reader = _reader(lines, separator, strict=True)
    while True:
        first = reader.line_num + 1
        where = f"line {lines_above + first}"
        try:
            yield where, [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # An open quote swallows the rows after it, and nothing tells how many.
            if reader.line_num > first or "end of data" in str(error):
                raise InputError(
                    f"A quote on {where} of {path} is not closed. Mend it, or if the file is cut "
                    "off, fetch it again."
                ) from error
            yield Reject(where, "has a stray quote", str(error))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _is_header(cells: Sequence[str], columns: Sequence[Column]) -> bool:
    return all(any(map(column.is_named, cells)) for column in columns if column.required)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
