"""Growing a figure piece by piece, so that no piece runs into another or off the sheet."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import TypeVar

from zebra_cot.builders.drawing.plane import signed_angle
from zebra_cot.builders.science.diagram import span

Piece = TypeVar("Piece")
Edge = tuple[complex, complex]

TRIES_AT_ONE_PLACE = 12
TRIES_FOR_EACH_PIECE = 150
NARROWEST_GAP_DEGREES = 24


def grow(count: int, extend: Callable[[list[Piece]], Piece | None]) -> list[Piece] | None:
    """`extend` tries to add a piece. At a dead end pieces are taken back, more each time."""
    pieces: list[Piece] = []
    failures = dead_ends = longest = 0
    for _ in range(TRIES_FOR_EACH_PIECE * count):
        if (piece := extend(pieces)) is not None:
            pieces.append(piece)
            if len(pieces) == count:
                return pieces
            failures, dead_ends = 0, dead_ends * (len(pieces) <= longest)
            longest = max(longest, len(pieces))
        elif (failures := failures + 1) == TRIES_AT_ONE_PLACE:
            failures, dead_ends = 0, dead_ends + 1
            del pieces[-(1 + dead_ends // 2) :]
    return None


def fits(points: Iterable[complex], side: float) -> bool:
    size = span(points)[1]
    return max(size.real, size.imag) <= side


def is_clear(new: Iterable[Edge], old: Sequence[Edge], gap: float) -> bool:
    """Edges with one end in common open widely, and those with none stay `gap` apart."""
    for (a, b), (c, d) in product(new, old):
        if abs(a + b - c - d) > abs(a - b) + abs(c - d) + 2 * gap:
            continue
        if shared := {a, b} & {c, d}:
            corner = shared.pop()
            opening = signed_angle(a + b - 2 * corner, c + d - 2 * corner)
            if not shared and abs(opening) < NARROWEST_GAP_DEGREES:
                return False
        elif _distance(a, b, c, d) < gap:
            return False
    return True


def _distance(a: complex, b: complex, c: complex, d: complex) -> float:
    """Between the segments ab and cd."""
    # Each end, in the frame in which the other segment runs from 0 to 1.
    ends = [(c - a) / (b - a), (d - a) / (b - a), (a - c) / (d - c), (b - c) / (d - c)]
    if ends[0].imag * ends[1].imag < 0 and ends[2].imag * ends[3].imag < 0:
        return 0
    lengths = [abs(b - a)] * 2 + [abs(d - c)] * 2
    return min(abs(z - min(1, max(0, z.real))) * n for z, n in zip(ends, lengths, strict=True))


def distance_to(point: complex, edge: Edge) -> float:
    start, way = edge[0], edge[1] - edge[0]
    return abs(point - start - way * min(1, max(0, ((point - start) / way).real)))
