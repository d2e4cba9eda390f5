"""Reading held-out entries first, so that of two duplicates the held-out one is kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from zebra_cot.io.entries import Entry
from zebra_cot.io.rejects import Reject
from zebra_cot.io.split_names import HELD_OUT_FIRST, SplitHints, is_presplit, stated_split

_REJECTS = "rejects"


def with_splits(entries: Iterable[Entry | Reject], hints: SplitHints) -> Iterator[Entry | Reject]:
    """Fill in the split that each entry's fields or its file's `hints` state."""
    for entry in entries:
        if isinstance(entry, Entry):
            entry = replace(entry, split=stated_split(entry.where, entry.fields, hints))
        yield entry


def held_out_first(
    source: Path, files: Sequence[Path], read: Callable[[Path], Iterable[Entry | Reject]]
) -> Iterator[Entry | Reject]:
    """The entries of `files`, by split, and then the rejects. `read` must fill in the splits.

    A first pass over all files finds truncation and conflicting splits before any work is done.
    A file is then read again for each split that it holds, so `read` should be cheap.
    """
    passes = {file: set(map(_pass_of, read(file))) for file in files}
    keeps_splits = is_presplit(set().union(*passes.values()) - {_REJECTS}, source)
    for current in (*HELD_OUT_FIRST, _REJECTS):
        for entry in (e for file in files if current in passes[file] for e in read(file)):
            if _pass_of(entry) == current:
                yield (
                    entry
                    if keeps_splits or isinstance(entry, Reject)
                    else replace(entry, split=None)
                )


def _pass_of(entry: Entry | Reject) -> str | None:
    return _REJECTS if isinstance(entry, Reject) else entry.split
