"""Entries: what the JSON, CSV and Parquet readers all yield."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, Protocol, TypeVar

from zebra_cot.io.rejects import Reject, UnusableError


class _Located(Protocol):
    @property
    def where(self) -> str: ...


T = TypeVar("T")
E = TypeVar("E", bound=_Located)


@dataclass(frozen=True)
class Entry:
    """One JSON object or table row. `where` locates it for the user, as in "a.csv:7".

    `split` is for the caller to fill in, once it knows which split the files state.
    """

    where: str
    fields: dict[str, Any]
    split: str | None = None


def map_entries(convert: Callable[[E], T], entries: Iterable[E | Reject]) -> Iterator[T | Reject]:
    """Like `map`, but rejects pass through, and an UnusableError becomes one."""
    for entry in entries:
        try:
            yield entry if isinstance(entry, Reject) else convert(entry)
        except UnusableError as error:
            yield error.at(entry.where)


def round_robin(streams: Iterable[Iterable[T]]) -> Iterator[T]:
    """One item from each stream in turn, so that a build with --rows samples all of them."""
    return filter(None, chain.from_iterable(zip_longest(*streams)))


def normalise_name(name: str) -> str:
    """A column's or config's name without case, spaces and punctuation, for comparison."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_blank(value: Any) -> bool:
    """Whether a field is empty. That includes NaN from pandas, and an empty `datasets` image."""
    if isinstance(value, dict):
        return not (value.get("bytes") or value.get("path"))
    return value in (None, "", b"") or value != value
