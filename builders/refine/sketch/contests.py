"""Reading APPS and CodeContests: the original APPS folders, and the Hub's JSONL and Parquet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zebra_cot.builders.published.groups import group_of
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.files import find_files, input_folder, read_file, relative_name
from zebra_cot.io.jsonl import parse_value, read_jsonl
from zebra_cot.io.parquet import check_complete, open_table
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import hints_for_file, hints_from_folder, is_split_column
from zebra_cot.io.split_order import held_out_first, with_splits
from zebra_cot.io.text import decode_text
from zebra_cot.splits import split_of

CONFIG = "competitive_programming"
EXPECTS = "APPS (its folders, or the Hub's .jsonl or .parquet) or CodeContests (.parquet or .jsonl)"
MAX_STATEMENT, MAX_PROGRAM = 20_000, 8_000
# solutions.json holds every accepted program, so it may be larger than other JSON records.
MAX_PROBLEM_FILE_BYTES = 64_000_000

LICENSES = {"APPS": "MIT", "CodeContests": "CC-BY-4.0"}
# CodeContests' language names and codes, in order of preference.
LANGUAGES = {"PYTHON3": 3, "CPP": 2, "JAVA": 4, "PYTHON": 1}
APPS_DIFFICULTIES = {"introductory": "easy", "interview": "medium", "competition": "hard"}
MEDIUM_RATING, HARD_RATING = 1400, 2000
# The tests and the wrong solutions, which are most of the bytes, are never read.
_COLUMNS = (
    *("question", "starter_code", "difficulty", "url"),
    *("description", "cf_rating", "name", "solutions"),
)
_QUESTION = "question.txt"


@dataclass(frozen=True)
class ContestProblem:
    """`program` is one of the accepted solutions, and `origin` the URL or contest name."""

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


def read_problems(path: Path, files: Sequence[Path]) -> Iterator[ContestProblem | Reject]:
    """Held-out problems come first, so that of two duplicates the held-out one is kept."""
    return map_entries(_problem, held_out_first(path, files, partial(_read_with_splits, path)))


def problem_files(path: Path) -> list[Path]:
    found = find_files(path, _QUESTION, ".jsonl", ".parquet")
    if not (files := [f for f in found if f.name == _QUESTION or f.suffix.lower() != ".txt"]):
        raise InputError(f"{path} holds no problems. --mode sketch takes {EXPECTS}.")
    if path.is_dir():
        check_complete(files)
    return files


def _read_with_splits(source: Path, file: Path) -> Iterator[Entry | Reject]:
    # The source may be one problem's folder, as in test/0007.
    folder = input_folder(source).absolute()
    outer = hints_from_folder(folder.parent) if (folder / _QUESTION).exists() else {}
    hints = outer | hints_for_file(source, file)
    return with_splits(_read(file, relative_name(source, file)), hints)


def _read(file: Path, name: str) -> Iterator[Entry | Reject]:
    if file.suffix.lower() == ".jsonl":
        yield from read_jsonl(file, name)
    elif file.suffix.lower() == ".parquet":
        with open_table(file, name) as table:
            yield from table.read([c for c in table.columns if c in _COLUMNS or is_split_column(c)])
    else:
        try:
            yield Entry(name, _folder_fields(file.parent))
        except UnusableError as error:
            yield error.at(name)


def _folder_fields(folder: Path) -> dict[str, Any]:
    metadata = parse_value(_text_of(folder / "metadata.json") or "{}")
    return {
        **(metadata if isinstance(metadata, dict) else {}),
        "question": _text_of(folder / _QUESTION),
        "starter_code": _text_of(folder / "starter_code.py"),
        "solutions": _text_of(folder / "solutions.json"),
    }


def _text_of(file: Path) -> str:
    return decode_text(read_file(file, MAX_PROBLEM_FILE_BYTES)) if file.is_file() else ""


def _problem(entry: Entry) -> ContestProblem:
    fields, split = entry.fields, entry.split
    source = "CodeContests" if "description" in fields else "APPS"
    statement = _clean_text(fields.get("description", fields.get("question")))
    if not statement:
        raise UnusableError("has no statement", 'it needs "question" or "description"')
    group = group_of(CONFIG, statement, "", None, None)
    if starter := _clean_text(fields.get("starter_code")):
        statement += f"\n\nComplete this code:\n```python\n{starter}\n```"
    if len(statement) > MAX_STATEMENT:
        raise UnusableError(f"statement is over the limit of {MAX_STATEMENT:,} characters")
    if "<image>" in statement:
        # CodeContests leaves this where a figure or a formula was.
        raise UnusableError("statement has lost a picture")
    language, program = _choose_program(_programs(fields.get("solutions")))
    return ContestProblem(
        where=entry.where,
        source=source,
        origin=_clean_text(fields.get("url") or fields.get("name")),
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
        solutions = parse_value(solutions.strip() or "[]")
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
        texts = (_clean_text(text) for given, text in programs if given in (language, number))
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


def _clean_text(text: Any) -> str:
    if not isinstance(text, str):
        return ""
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return re.sub(r"\r\n?", "\n", text).strip("\n").rstrip()
