"""Reading MATH: the original folders with one JSON file per problem, or a JSONL like MATH-500."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from pydantic import field_validator

from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.fields import Fields, OptionalText, Text, validate
from zebra_cot.io.files import find_files, relative_name
from zebra_cot.io.jsonl import read_json, read_jsonl
from zebra_cot.io.limits import MAX_TEXT_LENGTH
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    SplitHints,
    hints_for_file,
    hints_from_folder,
    hints_in_path,
    most_held_out,
    stated_split,
)
from zebra_cot.io.text import or_compressed
from zebra_cot.scoring.markers import last_box

DIFFICULTY_OF_LEVEL = {"1": "easy", "2": "easy", "3": "medium", "4": "hard", "5": "hard"}
# An array, or one object after another, which `datasets` also writes to a file called .json.
_SEVERAL_PROBLEMS = re.compile(rb"^\W{0,3}\s*\[\s*\{|\}[ \t\r]*\n\s*\{")


class MathProblem(Fields):
    problem: Text
    solution: Text
    answer: OptionalText = ""
    subject: OptionalText = ""
    type: OptionalText = ""  # what the original files call the subject
    level: OptionalText = ""
    unique_id: OptionalText = ""

    @field_validator("answer", "subject", "type", "level", "unique_id", mode="before")
    @classmethod
    def _ignore_nested(cls, value: object) -> object:
        """Some variants of MATH give a list here. The answer then comes from the solution."""
        return "" if isinstance(value, list | dict) else value

    @property
    def final_answer(self) -> str:
        return self.answer or last_box(self.solution)

    @property
    def difficulty(self) -> str | None:
        level = re.search(r"\d+", self.level)
        return DIFFICULTY_OF_LEVEL.get(level[0]) if level else None


def math_files(path: Path) -> list[Path]:
    return find_files(path, *or_compressed(".json", ".jsonl"))


def read_entries(source: Path, file: Path) -> Iterator[Entry | Reject]:
    """The entries of one file of `source`, each with its stated split."""
    # The source may itself be test/geometry, or a file in it.
    hints = hints_for_file(source, file) or hints_from_folder(file.absolute().parent.parent)
    return map_entries(partial(_with_split, hints), _read(file, relative_name(source, file)))


def _with_split(hints: SplitHints, entry: Entry) -> Entry:
    # MATH-500's `unique_id` is the problem's path in the original folders, such as test/algebra/1.
    original = hints_in_path(PurePath(validate(MathProblem, entry.fields).unique_id))
    splits = stated_split(entry.where, entry.fields, hints), stated_split(entry.where, {}, original)
    return replace(entry, split=most_held_out(*splits))


def _read(file: Path, name: str) -> Iterator[Entry | Reject]:
    """A broken file of one problem is just a reject. A truncated file of several is an error."""
    if file.suffix.lower() != ".json" or _holds_several(file):
        yield from read_jsonl(file, name)
        return
    try:
        yield Entry(name, read_json(file))
    except UnusableError as error:
        yield error.at(name)


def _holds_several(file: Path) -> bool:
    with file.open("rb") as stream:
        return bool(_SEVERAL_PROBLEMS.search(stream.read(MAX_TEXT_LENGTH)))
