"""A source's records, held-out splits first, so that none of them returns as a training row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from zebra_cot.builders.source import Record
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import HELD_OUT_FIRST, is_presplit

T = TypeVar("T")
# Where it stands, what it holds, and the split that its file states for it.
Entry = tuple[str, T, str | None]
REJECTS = "rejects"


def held_out_first(
    source: Path,
    files: Sequence[Path],
    entries: Callable[[Path], Iterable[Entry[T] | Reject]],
    record: Callable[[str, T], Record],
) -> Iterator[Record | Reject]:
    """A group keeps the first split that is stated for it. Its rows in others are rejected.

    A file is read once to find its splits and once for each, so costly work belongs in `record`.
    """
    stated = {file: set(map(_turn, entries(file))) for file in files}
    is_split = is_presplit(set().union(*stated.values()) - {REJECTS}, source)
    homes: dict[str, str] = {}
    for turn in (*HELD_OUT_FIRST, REJECTS):
        split = turn if is_split else None
        for entry in (e for file in files if turn in stated[file] for e in entries(file)):
            if _turn(entry) != turn:
                continue
            if isinstance(entry, Reject):
                yield entry
                continue
            where, data, _ = entry
            try:
                made = record(where, data)
            except UnusableError as error:
                yield error.at(where)
                continue
            home = homes.setdefault(made.group, split) if split else homes.get(made.group)
            if split in (home, None):
                yield replace(made, split=home)
            else:
                yield Reject(where, f"repeats a {home} problem")


def _turn(entry: Entry[T] | Reject) -> str | None:
    return REJECTS if isinstance(entry, Reject) else entry[2]
