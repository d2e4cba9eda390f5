"""Picking one orientation of a figure, so that its turns and mirror images share an identity."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from zebra_cot.builders.drawing import Cell


def orientations(rows: Sequence[str]) -> Iterator[list[str]]:
    """The rows turned and mirrored in all eight ways, always in the same order."""
    for view in (list(rows), ["".join(column) for column in zip(*rows, strict=True)]):
        mirrored = [row[::-1] for row in view]
        yield from (view, view[::-1], mirrored, mirrored[::-1])


def cropped(signs: Mapping[Cell, str]) -> list[str]:
    """The rows of the cells' bounding box, with a space where there is no cell."""
    if not signs:
        return []
    rows, columns = (range(min(places), max(places) + 1) for places in zip(*signs, strict=True))
    return ["".join([signs.get((row, column), " ") for column in columns]) for row in rows]


def outline(signs: Mapping[Cell, str]) -> list[str]:
    """The same rows wherever the cells lie, and however they are turned or mirrored."""
    return min(orientations(cropped(signs)))


def silhouette(cells: Iterable[Cell]) -> list[str]:
    """The outline of cells that are all alike."""
    return outline(dict.fromkeys(cells, "."))


def by_first_use(names: Iterable[Hashable]) -> list[int]:
    """Each name as the place where it first occurs, which no renaming changes."""
    first: dict[Hashable, int] = {}
    return [first.setdefault(name, place) for place, name in enumerate(names)]
