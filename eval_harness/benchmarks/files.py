"""Fetching and reading the files of a benchmark. Every reader checks its columns first."""

import csv
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from io import StringIO
from pathlib import Path, PurePosixPath
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.eval_harness.benchmarks.base import Benchmark, Record, UnusableError
from zebra_cot.eval_harness.data.shards import open_parquet, read_columns
from zebra_cot.io.images import MAX_PIXELS, open_image
from zebra_cot.io.limits import LimitError, parse_json
from zebra_cot.io.parquet import check_complete

MAX_FILE_BYTES = 100_000_000
_MAX_TITLE_ROWS = 10


def download(benchmark: Benchmark, revision: str | None) -> Path:
    """The files in the Hub cache. The folder's name is the commit."""
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                benchmark.repository,
                repo_type="dataset",
                revision=revision,
                allow_patterns=list(benchmark.files),
            )
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot fetch {benchmark.repository} from the Hub. For a local copy, give "
            f"--benchmarks {benchmark.name}=FOLDER. {cause}"
        ) from error


def parquet_records(
    folder: Path, patterns: Sequence[str], columns: Sequence[str]
) -> Iterator[Record]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    if not paths:
        raise InputError(f"{folder} has no {patterns[0]}. Give a copy of the Hub repository.")
    check_complete(paths)
    for path in paths:
        with open_parquet(path, columns=()) as file:
            _check_columns(path, columns, file.schema_arrow.names)
    return read_columns(paths, columns)


def jsonl_records(path: Path, columns: Sequence[str]) -> Iterator[Record]:
    """Each record also has its `number`, counted from 0."""
    lines = [(n, line) for n, line in enumerate(_text(path).split("\n"), 1) if line.strip()]
    for number, (line_number, line) in enumerate(lines):
        try:
            record = {**parse_json(line), "number": number}
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Line {line_number} of {path} is not one JSON object ({error!s:.100}). "
                "Download the file again."
            ) from error
        if number == 0:
            _check_columns(path, columns, record)
        yield record


def csv_records(path: Path, columns: Sequence[str]) -> Iterator[Record]:
    """Columns are named in lower case. A spreadsheet may have saved the file in its own way."""
    text = _text(path)
    found: list[str] = []
    for delimiter in ",;\t|":
        try:
            table = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = [[cell.strip() for cell in row] for row in table if "".join(row).strip()]
        except csv.Error as error:
            raise InputError(f"{path} is not a CSV file: {error}.") from error
        for place, row in enumerate(rows[:_MAX_TITLE_ROWS]):
            header = [cell.lower().replace("_", " ") for cell in row]
            if set(columns) <= set(header):
                if not text.endswith("\n") and len(rows[-1]) <= max(map(header.index, columns)):
                    raise InputError(f"{path} is cut off in its last row. Download it again.")
                return (dict(zip(header, row, strict=False)) for row in rows[place + 1 :])
            found = max(found, header, key=lambda names: len(set(columns) & set(names)))
    raise _lacking(path, columns, found)


def embedded_picture(cell: Mapping[str, Any] | None) -> bytes:
    """A picture as `datasets` stores it in Parquet."""
    if not (cell and cell.get("bytes")):
        raise UnusableError("whose picture is missing")
    return _checked(cell["bytes"])


def picture_file(folder: Path, name: str, archive: str | None = None) -> bytes:
    """A picture inside `folder`, or else inside its zip file `archive`."""
    relative = PurePosixPath(name.strip().replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts or ":" in name:
        raise UnusableError("whose picture lies outside the folder")
    try:
        if archive is None or (folder / relative).is_file():
            with (folder / relative).open("rb") as file:
                return _checked(file.read(MAX_FILE_BYTES + 1))
        with zipfile.ZipFile(folder / archive) as zipped, zipped.open(str(relative)) as member:
            return _checked(member.read(MAX_FILE_BYTES + 1))
    except (KeyError, OSError) as error:
        raise UnusableError("whose picture is missing") from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{folder}/{archive} is cut or damaged. Download it again.") from error


def _checked(data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise UnusableError(f"whose picture is over the limit of {MAX_FILE_BYTES // 10**6} MB")
    try:
        open_image(data)
    except LimitError as error:
        raise UnusableError(f"whose picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except InputError as error:
        raise UnusableError("whose picture cannot be read") from error
    return data


def _text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}. Give a copy of the Hub repository.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as that, or download it again.") from error


def _check_columns(path: Path, wanted: Sequence[str], found: Collection[str]) -> None:
    if not set(wanted) <= set(found):
        raise _lacking(path, wanted, found)


def _lacking(path: Path, wanted: Sequence[str], found: Collection[str]) -> InputError:
    missing = ", ".join(repr(name) for name in wanted if name not in found)
    return InputError(
        f"{path} lacks the column {missing}. It is another benchmark, or its layout has changed: "
        "give an unaltered copy, or an earlier revision as NAME@REVISION."
    )
