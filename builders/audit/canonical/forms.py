"""Relabelling and grid symmetries, which several canonical forms use."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

# From a row's `state` to JSON values.
Form = Callable[[Mapping[str, Any]], Any]


def renamed(names: Iterable[Hashable]) -> list[int]:
    """Number names by first appearance, so that "abca" and "xyzx" agree."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in names]


def symmetries(grid: Sequence[Sequence[Any]]) -> list[list[list[Any]]]:
    """The grid's four rotations, and the mirror image of each."""
    rows, found = [list(row) for row in grid], []
    for _ in range(4):
        rows = [list(column) for column in zip(*rows[::-1], strict=True)]
        found += [rows, [row[::-1] for row in rows]]
    return found
