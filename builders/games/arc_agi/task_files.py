"""Finding and reading the JSON files of ARC-AGI."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zebra_cot.builders.games.arc_agi.boards import MAX_SIDE, Board, Pair
from zebra_cot.io.limits import LimitError, parse_json, read_at_most
from zebra_cot.io.rejects import UnusableError

# No real task has more than 10 examples or 4 tests, or takes 30 kB without indentation.
MAX_BYTES = 2_000_000
MAX_PAIRS = 20


@dataclass(frozen=True)
class TaskFile:
    """A test whose output is withheld has None in its place."""

    examples: list[Pair]
    tests: list[tuple[Board, Board | None]]


def task_paths(path: Path) -> list[Path]:
    """The JSON files at or under `path`, without hidden ones such as macOS leaves in archives."""
    if not path.is_dir():
        return [path] if path.is_file() and path.suffix.lower() == ".json" else []
    return sorted(
        file
        for file in path.rglob("*.[jJ][sS][oO][nN]")
        if not file.is_dir() and not any(p.startswith(".") for p in file.relative_to(path).parts)
    )


def read_task(path: Path) -> TaskFile:
    try:
        content = read_at_most(path, MAX_BYTES)
    except LimitError as error:
        raise UnusableError("file is too large", f"the limit is {MAX_BYTES:,} bytes") from error
    except OSError as error:
        raise UnusableError("file cannot be read", str(error.strerror)) from error
    try:
        task = parse_json(content)
    except ValueError as error:
        raise UnusableError("not valid JSON", str(error)) from error
    train, test = _pairs(task, "train"), _pairs(task, "test")
    return TaskFile(
        [(_board(pair, "input", at), _board(pair, "output", at)) for at, pair in train],
        [
            (
                _board(pair, "input", at),
                None if pair.get("output") is None else _board(pair, "output", at),
            )
            for at, pair in test
        ],
    )


def _pairs(task: Any, key: str) -> list[tuple[str, dict[str, Any]]]:
    pairs = task.get(key) if isinstance(task, dict) else None
    if not (isinstance(pairs, list) and pairs and all(isinstance(pair, dict) for pair in pairs)):
        raise UnusableError("not an ARC task", f'it needs a "{key}" list of input and output pairs')
    if len(pairs) > MAX_PAIRS:
        raise UnusableError("too many pairs", f'"{key}" has {len(pairs)}; the limit is {MAX_PAIRS}')
    return [(f"{key} pair {number}", pair) for number, pair in enumerate(pairs, 1)]


def _board(pair: dict[str, Any], key: str, at: str) -> Board:
    rows, what = pair.get(key), f'the "{key}" of {at}'
    if not (isinstance(rows, list) and rows and all(isinstance(row, list) and row for row in rows)):
        raise UnusableError("malformed grid", f"{what} is not a list of rows")
    if len({len(row) for row in rows}) > 1:
        raise UnusableError("malformed grid", f"{what} has rows of different lengths")
    if max(len(rows), len(rows[0])) > MAX_SIDE:
        raise UnusableError("grid is too large", f"{what} exceeds {MAX_SIDE} by {MAX_SIDE}")
    for value in (value for row in rows for value in row):
        if isinstance(value, bool) or value not in range(10):
            found = (
                json.dumps(value)[:20] if not isinstance(value, list | dict) else "a nested value"
            )
            raise UnusableError("malformed grid", f"{what} holds {found}, not a colour from 0 to 9")
    return tuple("".join(str(int(value)) for value in row) for row in rows)
