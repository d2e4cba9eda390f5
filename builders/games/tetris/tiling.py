"""Backtracking search for an exact cover of a region. Pieces may be rotated but not flipped.

Regions are bitboards, because sampling one row runs the search many times.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from zebra_cot.builders.games.tetris.shapes import Shape, rotations

# Bits per row. Regions are narrower, so that no piece can wrap from one row to the next.
STRIDE = 8


class PlacedPiece(NamedTuple):
    piece: int
    mask: int


@dataclass(frozen=True)
class DeadEnd:
    """Why the rest cannot be covered.

    pocket: no subset of the pieces has as many cells as the enclosed region `mask`.
    misfit: the last piece is not the shape of the gap.
    cell: no placement covers `mask`.
    piece: `piece` fits nowhere.
    """

    kind: Literal["pocket", "misfit", "cell", "piece"]
    mask: int = 0
    piece: int | None = None


@dataclass(frozen=True)
class Node:
    """A search node. `branches` are all placements on `cell`, or if that is 0, of one piece."""

    placed: tuple[PlacedPiece, ...]
    empty: int
    dead_end: DeadEnd | None = None
    branches: Sequence[PlacedPiece] = ()
    cell: int = 0

    @property
    def solved(self) -> bool:
        return not self.empty


def mask_of(shape: Shape) -> int:
    return sum(1 << row * STRIDE + column for row, column in shape)


def cells_of(mask: int) -> Shape:
    return frozenset(divmod(bit, STRIDE) for bit in range(mask.bit_length()) if mask >> bit & 1)


def explore(region: int, pieces: Sequence[Shape]) -> Iterator[Node]:
    """Every node of the search in DFS order, starting with the empty region."""
    fits = {number: _fits(piece, region) for number, piece in enumerate(pieces)}
    return _visit((), region, fits, [len(piece) for piece in pieces])


def search(region: int, pieces: Sequence[Shape], limit: int | None = None) -> list[Node]:
    """The nodes up to the first solution, or all if there is none, but at most `limit`."""
    nodes = []
    for node in islice(explore(region, pieces), limit):
        nodes.append(node)
        if node.solved:
            break
    return nodes


def repeats_a_mistake(nodes: Iterable[Node]) -> bool:
    """Whether one placement encloses the same pocket twice, a mistake no person would repeat."""
    mistakes = [
        (node.placed[-1], node.dead_end)
        for node in nodes
        if node.placed and node.dead_end and node.dead_end.kind == "pocket"
    ]
    return len(set(mistakes)) < len(mistakes)


def assemble(rng: Random, pieces: Sequence[Shape], rows: int, columns: int) -> int | None:
    """Pack the pieces tightly into a box. A compact region's outline gives fewer hints."""
    region = 0
    for piece in rng.sample(pieces, len(pieces)):
        free = [mask for mask in _fits_in_box(piece, rows, columns) if not mask & region]
        if region:
            dilated = _dilated(region)
            free = [mask for mask in free if mask & dilated]
            free.sort(key=lambda mask: (mask & dilated).bit_count() + 2 * rng.random())
        if not free:
            return None
        region |= free[-1] if region else rng.choice(free)
    return region


def _visit(
    placed: tuple[PlacedPiece, ...], empty: int, fits: dict[int, list[int]], sizes: Sequence[int]
) -> Iterator[Node]:
    if not empty:
        yield Node(placed, empty)
        return
    if dead_end := _dead_end(empty, fits, sizes):
        yield Node(placed, empty, dead_end)
        return
    cell, branches = _fewest_branches(empty, fits)
    yield Node(placed, empty, None, branches, cell)
    for branch in branches:
        rest = {
            piece: [mask for mask in masks if not mask & branch.mask]
            for piece, masks in fits.items()
            if piece != branch.piece
        }
        yield from _visit((*placed, branch), empty & ~branch.mask, rest, sizes)


def _dead_end(empty: int, fits: dict[int, list[int]], sizes: Sequence[int]) -> DeadEnd | None:
    """Why this node cannot be completed, or None. The most visible reason is preferred."""
    totals = {0}
    for piece in fits:
        totals |= {total + sizes[piece] for total in totals}
    for pocket in sorted(_components(empty), key=int.bit_count):
        if pocket.bit_count() not in totals:
            return DeadEnd("pocket", pocket)
    unplaceable = [piece for piece, masks in fits.items() if not masks]
    if unplaceable:
        return DeadEnd("misfit" if len(fits) == 1 else "piece", piece=unplaceable[0])
    uncovered = empty
    for masks in fits.values():
        for mask in masks:
            uncovered &= ~mask
    return DeadEnd("cell", _lowest(uncovered)) if uncovered else None


def _fewest_branches(empty: int, fits: dict[int, list[int]]) -> tuple[int, list[PlacedPiece]]:
    """Branch on the cell or piece with the fewest placements (minimum remaining values)."""
    piece = min(fits, key=lambda number: len(fits[number]))
    cell = _least_covered(empty, [mask for own in fits.values() for mask in own])
    branches = [PlacedPiece(n, mask) for n, own in fits.items() for mask in own if mask & cell]
    if len(branches) < len(fits[piece]):
        return cell, branches
    return 0, [PlacedPiece(piece, mask) for mask in fits[piece]]


def _least_covered(empty: int, masks: Sequence[int]) -> int:
    """The cell in fewest masks. A bit-sliced counter: `digits[k]` is bit k of each cell's count."""
    digits = [0] * len(masks).bit_length()
    for carry in masks:
        k = 0
        while carry:
            digits[k], carry = digits[k] ^ carry, digits[k] & carry
            k += 1
    for digit in reversed(digits):
        empty = empty & ~digit or empty
    return _lowest(empty)


def _components(region: int) -> Iterator[int]:
    while region:
        part = _lowest(region)
        while (wider := _dilated(part) & region) != part:
            part = wider
        yield part
        region ^= part


def _lowest(mask: int) -> int:
    return mask & -mask


def _dilated(mask: int) -> int:
    return mask | mask << 1 | mask >> 1 | mask << STRIDE | mask >> STRIDE


def _fits(piece: Shape, region: int) -> list[int]:
    rows = -(-region.bit_length() // STRIDE)
    return [mask for mask in _fits_in_box(piece, rows, STRIDE - 1) if mask & region == mask]


@cache
def _fits_in_box(piece: Shape, rows: int, columns: int) -> list[int]:
    box = mask_of(frozenset((row, column) for row in range(rows) for column in range(columns)))
    masks = [mask_of(rotation) for rotation in rotations(piece)]
    moved = (mask << shift for shift in range(rows * STRIDE) for mask in masks)
    return [mask for mask in moved if mask & box == mask]
