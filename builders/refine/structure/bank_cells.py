"""Reading a question bank, CSV or JSONL, into cells with standard column names."""

import ast
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, is_blank, map_entries
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.limits import MAX_TEXT_LENGTH
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    SplitHints,
    UnknownSplitError,
    exact_split,
    has_sibling_split,
    hints_around,
    is_presplit,
    splits_in,
    stated_split,
)
from zebra_cot.io.tables import TABLE_SUFFIXES, Column, read_table

# Each column's values: none for an empty cell, and several, blanks included, for a JSON list.
Cells = dict[str, list[str]]

JSONL_SUFFIXES = (".jsonl", ".ndjson", ".json")
MAX_PICTURES = 20

# Patterns for the picture columns' names, such as "figure" or "solution_image_2".
_PICTURE_COLUMNS = {
    "image": "(question|problem)?(image|img|figure|picture|diagram)",
    "solution_image": "(solution|reasoning|explanation|answer)(image|img|figure|picture|diagram)",
}
_UNNUMBERED = "(0|s|paths?|files?|filename)?"
PICTURE_SUFFIX = r"\.(?:png|jpe?g|webp|gif|bmp|tiff?|svg)"
_PICTURE_FILE = re.compile(rf"{PICTURE_SUFFIX}\W*$", re.I)

COLUMNS = (
    Column("question", ("problem", "prompt", "question text"), required=True),
    Column("solution", ("worked solution", "explanation", "rationale"), required=True),
    Column("answer", ("final answer", "correct answer")),
    Column("choices", ("options",)),
    Column("id", ("question id", "problem id")),
    Column("group"),
    Column("difficulty"),
    Column("source"),
    Column("license", ("licence",)),
    *(Column(f"choice_{letter}", (f"option {letter}", letter)) for letter in OPTION_LETTERS),
    *(
        Column(f"{name}_{number}", pattern=f"{pattern}{number or _UNNUMBERED}")
        for name, pattern in _PICTURE_COLUMNS.items()
        for number in range(MAX_PICTURES + 1)
    ),
)
_HARD_SPACE = re.compile("[\u00a0\u2009\u202f]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# What JSON makes of \frac, \beta, \theta, \rho and the like, if the backslash was not doubled.
LOST_BACKSLASH = re.compile(r"[\b\f]|\t(?:heta|imes|ext|au\b|an\b)|\r(?:ho|ight)")


def read_cells(path: Path) -> Iterator[Entry | Reject]:
    """Entries whose fields are `Cells`, with the split that their columns or path state."""
    # Stricter than for other inputs: "test bank" and a lone "physics_test" name exams, not splits.
    hints = hints_around(path)
    if exact_split(path.stem) or has_sibling_split(path.absolute()):
        hints[splits_in(path.stem)[0]] = path.name
    # A lone train.csv is split by hash, but "train" in a `split` column always counts.
    hints = hints if is_presplit(hints, path) else {}
    if path.suffix.lower() not in (*TABLE_SUFFIXES, *JSONL_SUFFIXES):
        raise InputError(f"Cannot read {path}: save the question bank as .jsonl or UTF-8 .csv.")
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    entries = read_table(path, COLUMNS) if is_table else read_jsonl(path)
    return map_entries(partial(_standardise, hints), entries)


def text_of(cells: Cells, name: str) -> str:
    return "\n".join(cells[name])


def picture_cells(cells: Cells, name: str) -> list[str]:
    """The values of `images`, then those of `image_1`, `image_2` and so on."""
    return [value for number in range(MAX_PICTURES + 1) for value in cells[f"{name}_{number}"]]


def split_list(text: str, separators: str) -> list[str]:
    """A list in one cell: as JSON or pandas writes it, or split at the first separator it has."""
    if text.startswith("[") and text.endswith("]"):
        try:
            items = ast.literal_eval(text)
        except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
            items = None
        if isinstance(items, list):
            # NumPy prints ['a' 'b'], which Python would read as one string.
            if re.search(r"""[^\s,[]['"]\s+['"]""", text):
                raise UnusableError("list has no commas", f"put them in {text!r:.80}")
            return _clean_values("a list", items)
    separator = next((mark for mark in separators if mark in text), separators[0])
    items = [item.strip() for item in text.split(separator)]
    return list(filter(None, items)) if separator == "\n" else items


def _standardise(hints: SplitHints, entry: Entry) -> Entry:
    cells = _cells(entry.fields)
    try:
        return Entry(entry.where, cells, stated_split(entry.where, entry.fields, hints))
    except UnknownSplitError as error:
        raise UnusableError("split is unknown", str(error)) from error


def _cells(fields: Mapping[str, Any]) -> Cells:
    cells: Cells = {column.name: [] for column in COLUMNS}
    for key, cell in fields.items():
        if (name := _column_named(key)) is None:
            # Ignoring it would leave a question without its figure.
            if _PICTURE_FILE.search(str(cell)[-200:]):
                detail = f"rename {key!r:.40} to images or solution_images, or remove it"
                raise UnusableError("an unknown column names a picture", detail)
        elif values := _clean_values(name, cell):
            if cells[name]:
                raise UnusableError("two keys mean the same", f"keep {key!r:.40} or the other")
            cells[name] = values
    return cells


@lru_cache(maxsize=1024)
def _column_named(key: str) -> str | None:
    return next((column.name for column in COLUMNS if column.matches(key)), None)


def _clean_values(name: str, cell: Any) -> list[str]:
    if isinstance(cell, dict) and name == "choices":
        cell = [f"{label}: {text}" for label, text in sorted(cell.items())]
    elif isinstance(cell, list) and name == "answer" and len(cell) > 1:
        raise UnusableError("answer is a list", "give one answer, as text")
    values = []
    for value in cell if isinstance(cell, list) else [cell]:
        if isinstance(value, dict) and value.get("path") and "image" in name:
            value = value["path"]
        if is_blank(value):
            value = ""  # dropping an option would shift the letters of those after it
        if not isinstance(value, str | int | float):
            raise UnusableError("cell is not text", f"{name}: {value!r:.80}")
        text = unicodedata.normalize("NFC", _HARD_SPACE.sub(" ", str(value))).replace("\r\n", "\n")
        if len(text) > MAX_TEXT_LENGTH:
            raise UnusableError(f"text is over the limit of {MAX_TEXT_LENGTH:,} characters", name)
        if re.search("[\ufffd\ud800-\udfff]", text):
            raise UnusableError("text is not UTF-8", f"{name}: save the file as UTF-8")
        if LOST_BACKSLASH.search(text):
            raise UnusableError("text has lost a backslash", f"{name}: JSON needs \\\\frac")
        if odd := _CONTROL.search(text):
            raise UnusableError("text holds a control character", f"{name}: remove {odd[0]!a}")
        values.append(text.strip())
    return values if any(values) else []
