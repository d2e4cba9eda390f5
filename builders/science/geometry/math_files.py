"""Reading MATH: the original folders of one JSON file a problem, or a JSONL such as MATH-500."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from zebra_cot.builders.science.split_order import Entry
from zebra_cot.errors import InputError
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.limits import parse_json
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    hints_for_file,
    hints_from_folder,
    hints_in_path,
    most_held_out,
    stated_split,
)
from zebra_cot.io.tables import MAX_LINE_LENGTH, content_suffix, open_text

DIFFICULTY_OF_LEVEL = {"1": "easy", "2": "easy", "3": "medium", "4": "hard", "5": "hard"}
# An array, or one object after another, as `datasets` writes to a file called .json.
_SEVERAL = re.compile(rb"^\W{0,3}\s*\[\s*\{|\}[ \t\r]*\n\s*\{")
BOX = re.compile(r"\\(?:boxed|fbox)(?:\s*\{|\s+(\w+))")


@dataclass(frozen=True)
class Problem:
    problem: str
    solution: str
    answer: str
    subject: str
    difficulty: str | None


def math_paths(path: Path) -> list[Path]:
    files = [path]
    if path.is_dir():
        files = [f for f in path.rglob("*") if "/." not in f"/{f.relative_to(path).as_posix()}"]
    return sorted(f for f in files if content_suffix(f) in (".json", ".jsonl") and f.is_file())


def read_problems(path: Path, file: Path) -> Iterator[Entry[Problem] | Reject]:
    """Those of one file of the source `path`."""
    name = file.relative_to(path) if path.is_dir() else PurePath(file.name)
    # The source may itself be test/geometry, or a file in it.
    named = hints_for_file(path, file) or hints_from_folder(file.absolute().parent.parent)
    for entry in _entries(file, name.as_posix()):
        if isinstance(entry, Reject):
            yield entry
            continue
        where, text = entry
        try:
            fields = _fields(text)
        except UnusableError as error:
            yield error.at(where)
            continue
        # MATH-500 gives the path that a problem has in the original folders.
        # Where that and the file disagree, the more held-out wins.
        origin = hints_in_path(PurePath(fields.get("unique_id", "")))
        splits = stated_split(where, fields, named), stated_split(where, {}, origin)
        yield where, _problem(fields), most_held_out(*splits)


def last_box(solution: str) -> str:
    """What the last \\boxed holds, or nothing."""
    *_, box = None, *BOX.finditer(solution)
    if box is None or box[1]:
        return box[1] if box else ""
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", solution[box.end() :]):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return solution[box.end() : box.end() + brace.start()].strip()
    return ""


def _entries(file: Path, name: str) -> Iterator[tuple[str, str] | Reject]:
    if file.suffix.lower() == ".json" and _holds_several(file):
        for item in read_jsonl(file, name):
            yield item if isinstance(item, Reject) else (item.where, json.dumps(item.cells))
        return
    with open_text(file) as lines:
        if content_suffix(file) == ".jsonl":
            for line in filter(str.strip, lines):
                if lines.is_unended and line.lstrip()[0] == "{" and line.rstrip()[-1] != "}":
                    raise InputError(f"{file} is cut off in line {lines.count}. Fetch it again.")
                yield f"{name}, line {lines.count}", line
            return
        text = ""
        for line in lines:
            if len(text := text + line) > MAX_LINE_LENGTH:
                break
        yield name, text


def _holds_several(file: Path) -> bool:
    with file.open("rb") as stream:
        return bool(_SEVERAL.search(stream.read(MAX_LINE_LENGTH)))


def _fields(text: str) -> dict[str, str]:
    if len(text) > MAX_LINE_LENGTH:
        raise UnusableError("file is too large", f"the limit is {MAX_LINE_LENGTH:,} characters")
    try:
        entry = parse_json(text)
    except ValueError as error:
        raise UnusableError("not valid JSON", str(error)) from error
    items = entry.items() if isinstance(entry, dict) else ()
    fields = {
        key.strip().lower(): str(value).strip()
        for key, value in items
        if isinstance(value, str | int | float)
    }
    if not (fields.get("problem") and fields.get("solution")):
        raise UnusableError(
            "not a MATH problem", 'it needs one object with "problem" and "solution"'
        )
    return fields


def _problem(fields: dict[str, str]) -> Problem:
    level = re.search(r"\d+", fields.get("level", ""))
    return Problem(
        problem=fields["problem"],
        solution=fields["solution"],
        answer=fields.get("answer") or last_box(fields["solution"]),
        subject=fields.get("subject") or fields.get("type", ""),
        difficulty=DIFFICULTY_OF_LEVEL.get(level[0]) if level else None,
    )
