"""Downloading and reading a benchmark's files. Every reader checks the columns first."""

import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.eval_harness.benchmarks.base import Benchmark, RawQuestion
from zebra_cot.io.entries import Entry
from zebra_cot.io.files import path_inside, read_file
from zebra_cot.io.images import MAX_PIXELS, open_image
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.limits import MAX_FILE_BYTES, LimitError
from zebra_cot.io.parquet import check_complete, open_table
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.tables import Column, read_table
from zebra_cot.io.text import NOT_UTF8

# Reasons complete the report's sentence "Left out: 3 ...".
_MISSING = "whose picture is missing"
_TOO_LARGE = f"whose picture is over the limit of {MAX_FILE_BYTES:,} bytes"


def download(benchmark: Benchmark, revision: str | None) -> Path:
    """Download into the Hub cache. The returned folder is named for the commit."""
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


def parquet_questions(
    folder: Path, patterns: Sequence[str], columns: Sequence[str]
) -> Iterator[RawQuestion]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    if not paths:
        raise _no_file(folder, patterns[0])
    check_complete(paths)
    for path in paths:
        with open_table(path, str(path)) as table:
            _check_columns(path, columns, table.columns)
            yield from _without_rejects(table.read(list(columns)))


def jsonl_questions(path: Path, columns: Sequence[str]) -> Iterator[RawQuestion]:
    """Each question also gets its `number`, counted from 0."""
    if not path.is_file():
        raise _no_file(path.parent, path.name)
    for number, fields in enumerate(_without_rejects(read_jsonl(path, str(path)))):
        if number == 0:
            _check_columns(path, columns, fields)
        yield {**fields, "number": number}


def csv_questions(path: Path, columns: Sequence[str]) -> Iterator[RawQuestion]:
    if not path.is_file():
        raise _no_file(path.parent, path.name)
    for entry in read_table(path, [Column(name, required=True) for name in columns], str(path)):
        # A misshapen row gives a question without fields, which is left out and counted.
        is_misshapen = isinstance(entry, Reject) and entry.reason != NOT_UTF8
        yield from [{}] if is_misshapen else _without_rejects([entry])


def embedded_picture(cell: Mapping[str, Any] | None) -> bytes:
    """A picture as `datasets` stores it in Parquet."""
    if not (cell and cell.get("bytes")):
        raise UnusableError(_MISSING)
    return _checked(cell["bytes"])


def picture_file(folder: Path, name: str, archive: str | None = None) -> bytes:
    """A picture inside `folder`, or else inside its zip file `archive`."""
    try:
        path = path_inside(folder, name.strip(), trust_links=True)
    except UnusableError as error:
        raise UnusableError("whose picture lies outside the folder") from error
    try:
        if archive is None or path.is_file():
            data = read_file(path)
        else:
            inner = path.relative_to(folder.resolve()).as_posix()
            with zipfile.ZipFile(folder / archive) as zipped, zipped.open(inner) as member:
                data = member.read(MAX_FILE_BYTES + 1)
    except (KeyError, OSError, UnusableError) as error:
        is_large = isinstance(error.__cause__, LimitError)
        raise UnusableError(_TOO_LARGE if is_large else _MISSING) from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{folder}/{archive} is cut or damaged. Download it again.") from error
    return _checked(data)


def _checked(data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise UnusableError(_TOO_LARGE)
    try:
        open_image(data)
    except LimitError as error:
        raise UnusableError(f"whose picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except InputError as error:
        raise UnusableError("whose picture cannot be read") from error
    return data


def _without_rejects(entries: Iterable[Entry | Reject]) -> Iterator[RawQuestion]:
    """A published benchmark has no unreadable line, so one means that this copy is damaged."""
    for entry in entries:
        if isinstance(entry, Reject):
            raise InputError(f"Cannot read {entry.where}: {entry.reason}. Download it again.")
        yield entry.fields


def _no_file(folder: Path, name: str) -> InputError:
    return InputError(f"{folder} has no {name}. Give a copy of the Hub repository.")


def _check_columns(path: Path, wanted: Sequence[str], found: Collection[str]) -> None:
    if missing := ", ".join(repr(name) for name in wanted if name not in found):
        raise InputError(
            f"{path} lacks the column {missing}. It is another benchmark, or its layout has "
            "changed: give an unaltered copy, or an earlier revision as NAME@REVISION."
        )
