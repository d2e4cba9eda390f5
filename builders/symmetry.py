"""Canonical forms, which give a figure's rotations and reflections the same identity."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from zebra_cot.builders.drawing import Cell


def orientations(rows: Sequence[str]) -> Iterator[list[str]]:
    """The eight rotations and reflections of `rows`, always in the same order."""
    for view in (list(rows), ["".join(column) for column in zip(*rows, strict=True)]):
        mirrored = [row[::-1] for row in view]
        yield from (view, view[::-1], mirrored, mirrored[::-1])


def cropped(symbols: Mapping[Cell, str]) -> list[str]:
    """The rows of the cells' bounding box, with a space where there is no cell."""
    if not symbols:
        return []
    rows, columns = (
        range(min(indices), max(indices) + 1) for indices in zip(*symbols, strict=True)
    )
    return ["".join([symbols.get((row, column), " ") for column in columns]) for row in rows]


def canonical_form(symbols: Mapping[Cell, str]) -> list[str]:
    """The form that is invariant under translation, rotation and reflection."""
    return min(orientations(cropped(symbols)))


def canonical_shape(cells: Iterable[Cell]) -> list[str]:
    """The canonical form of a set of unlabelled cells."""
    return canonical_form(dict.fromkeys(cells, "."))


def first_occurrences(names: Iterable[Hashable]) -> list[int]:
    """Replace each name with the index of its first occurrence, so renaming has no effect."""
    first: dict[Hashable, int] = {}
    return [first.setdefault(name, index) for index, name in enumerate(names)]
