"""Reading APPS and CodeContests: the original APPS folders, and the Hub's JSONL and Parquet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from zebra_cot.builders.published.groups import group_of
from zebra_cot.builders.science.split_order import REJECTS
from zebra_cot.errors import InputError
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.limits import parse_json
from zebra_cot.io.parquet import check_complete, open_parquet
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    HELD_OUT_FIRST,
    SplitHints,
    hints_for_file,
    hints_from_folder,
    is_presplit,
    is_split_column,
    stated_split,
)
from zebra_cot.splits import split_of

CONFIG = "competitive_programming"
EXPECTS = "APPS (its folders, or the Hub's .jsonl or .parquet) or CodeContests (.parquet or .jsonl)"
MAX_STATEMENT, MAX_PROGRAM, MAX_FILE_BYTES = 20_000, 8_000, 64_000_000

LICENSES = {"APPS": "MIT", "CodeContests": "CC-BY-4.0"}
# CodeContests' names and numbers for them, the most readable first.
LANGUAGES = {"PYTHON3": 3, "CPP": 2, "JAVA": 4, "PYTHON": 1}
APPS_DIFFICULTIES = {"introductory": "easy", "interview": "medium", "competition": "hard"}
MEDIUM_RATING, HARD_RATING = 1400, 2000
# The tests and the wrong solutions, which are most of the bytes, are never read.
_COLUMNS = (
    *("question", "starter_code", "difficulty", "url"),
    *("description", "cf_rating", "name", "solutions"),
)
_QUESTION = "question.txt"

# A problem's place and fields.
Entry = tuple[str, Mapping[str, Any]] | Reject


@dataclass(frozen=True)
class Problem:
    """`program` is one of the accepted solutions, and `origin` the address or contest name."""

    where: str
    source: str
    origin: str
    statement: str
    program: str
    language: str
    difficulty: str | None
    group: str
    split: str
    is_split_stated: bool = False


def read_problems(path: Path, files: Sequence[Path]) -> Iterator[Problem | Reject]:
    """Held-out ones come first, so that of two copies of a problem theirs is the one kept.

    The files are read through beforehand, so that a cut one or a conflict of splits costs no calls.
    """
    stated = {file: {split for _, split in _stated_entries(path, file)} for file in files}
    is_split = is_presplit(set().union(*stated.values()) - {REJECTS}, path)
    for turn in (*HELD_OUT_FIRST, REJECTS):
        holding = (file for file in files if turn in stated[file])
        for entry in (e for f in holding for e, split in _stated_entries(path, f) if split == turn):
            if isinstance(entry, Reject):
                yield entry
                continue
            try:
                yield _problem(*entry, turn if is_split else None)
            except UnusableError as error:
                yield error.at(entry[0])


def _stated_entries(path: Path, file: Path) -> Iterator[tuple[Entry, str | None]]:
    name = file.relative_to(path).as_posix() if path.is_dir() else file.name
    named = _named(path, file)
    for entry in _entries(file, name):
        yield entry, REJECTS if isinstance(entry, Reject) else stated_split(*entry, named)


def problem_files(path: Path) -> list[Path]:
    files = [path]
    if path.is_dir():
        files = [f for f in path.rglob("*") if "/." not in f"/{f.relative_to(path).as_posix()}"]
    wanted = (f for f in files if f.name == _QUESTION or f.suffix.lower() in (".jsonl", ".parquet"))
    if not (files := list(filter(Path.is_file, wanted))):
        raise InputError(f"{path} holds no problems. --mode sketch takes {EXPECTS}.")
    if path.is_dir():
        check_complete(files)
    return sorted(files)


def _named(path: Path, file: Path) -> SplitHints:
    """As in test/0007/question.txt or valid-00000.parquet."""
    folder = (path if path.is_dir() else path.parent).absolute()
    outer = hints_from_folder(folder.parent) if (folder / _QUESTION).exists() else {}
    return outer | hints_for_file(path, file)


def _entries(file: Path, name: str) -> Iterator[Entry]:
    if file.suffix.lower() == ".jsonl":
        for record in read_jsonl(file):
            yield record if isinstance(record, Reject) else (record.where, record.cells)
    elif file.suffix.lower() == ".parquet":
        try:
            names = pq.read_schema(file).names
            columns = [column for column in names if column in _COLUMNS or is_split_column(column)]
            with open_parquet(file, columns) as parquet:
                batches = parquet.iter_batches(4, columns=columns, use_threads=False)
                for number, row in enumerate(row for b in batches for row in b.to_pylist()):
                    yield f"{name} row {number}", row
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{file} is cut or damaged ({error!s:.200}). Fetch it again, or move it away."
            ) from error
    else:
        try:
            yield name, _folder_fields(file.parent)
        except UnusableError as error:
            yield error.at(name)


def _folder_fields(folder: Path) -> dict[str, Any]:
    metadata = _parsed(_read(folder / "metadata.json") or "{}")
    return {
        **(metadata if isinstance(metadata, dict) else {}),
        "question": _read(folder / _QUESTION),
        "starter_code": _read(folder / "starter_code.py"),
        "solutions": _read(folder / "solutions.json"),
    }


def _read(file: Path) -> str:
    if not file.is_file():
        return ""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise UnusableError(f"file is over the limit of {MAX_FILE_BYTES:,} bytes", file.name)
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UnusableError("file cannot be read as UTF-8", file.name) from error


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError as error:
        raise UnusableError("not valid JSON", f"{error!s:.200}") from error


def _problem(where: str, fields: Mapping[str, Any], split: str | None) -> Problem:
    source = "CodeContests" if "description" in fields else "APPS"
    statement = _tidied(fields.get("description", fields.get("question")))
    if not statement:
        raise UnusableError("has no statement", 'it needs "question" or "description"')
    group = group_of(CONFIG, statement, "", None, None)
    if starter := _tidied(fields.get("starter_code")):
        statement += f"\n\nComplete this code:\n```python\n{starter}\n```"
    if len(statement) > MAX_STATEMENT:
        raise UnusableError(f"statement is over the limit of {MAX_STATEMENT:,} characters")
    if "<image>" in statement:
        # CodeContests leaves this where a figure or a formula was.
        raise UnusableError("statement has lost a picture")
    language, program = _choose_program(_programs(fields.get("solutions")))
    return Problem(
        where=where,
        source=source,
        origin=_tidied(fields.get("url") or fields.get("name")),
        statement=statement,
        program=program,
        language=language.lower().removesuffix("3"),
        difficulty=_difficulty(fields),
        group=group,
        split=split or split_of(group),
        is_split_stated=split is not None,
    )


def _programs(solutions: Any) -> list[tuple[Any, Any]]:
    """Each solution's language and text, from APPS's list or either form of CodeContests'."""
    if isinstance(solutions, str):
        solutions = _parsed(solutions.strip() or "[]")
    if isinstance(solutions, dict):
        languages, texts = solutions.get("language"), solutions.get("solution")
        if isinstance(languages, list) and isinstance(texts, list) and len(languages) == len(texts):
            return list(zip(languages, texts, strict=True))
    elif isinstance(solutions, list | None):
        return [
            (it.get("language"), it.get("solution")) if isinstance(it, dict) else ("PYTHON3", it)
            for it in solutions or ()
        ]
    raise UnusableError("solutions are in an unknown form")


def _choose_program(programs: list[tuple[Any, Any]]) -> tuple[str, str]:
    """The one of median length: the shortest is golfed, and the longest mostly boilerplate."""
    for language, number in LANGUAGES.items():
        texts = (_tidied(text) for given, text in programs if given in (language, number))
        if fitting := sorted((text for text in texts if 0 < len(text) <= MAX_PROGRAM), key=len):
            return language, fitting[(len(fitting) - 1) // 2]
    if programs:
        raise UnusableError(
            f"has no solution in a known language within {MAX_PROGRAM:,} characters"
        )
    raise UnusableError("has no accepted solution")


def _difficulty(fields: Mapping[str, Any]) -> str | None:
    rating = fields.get("cf_rating")
    if isinstance(rating, int | float) and rating > 0:
        return "easy" if rating < MEDIUM_RATING else "medium" if rating < HARD_RATING else "hard"
    return APPS_DIFFICULTIES.get(str(fields.get("difficulty")).lower())


def _tidied(text: Any) -> str:
    if not isinstance(text, str):
        return ""
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text.replace("\r\n", "\n").strip("\n").rstrip()
