"""The well that pieces fall into. Row 0 is the top, and levels count up from 1 at the floor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from zebra_cot.builders.games.tetris.shapes import Shape, extent, shifted


@dataclass(frozen=True)
class Well:
    rows: int
    columns: int
    blocks: Shape

    @cached_property
    def heights(self) -> list[int]:
        """The level of each column's highest block, or 0."""
        heights = [0] * self.columns
        for row, column in self.blocks:
            heights[column] = max(heights[column], self.level(row))
        return heights

    def level(self, row: int) -> int:
        return self.rows - row

    def landing(self, piece: Shape, left: int) -> Shape:
        """Where a piece stops. Rows are negative if it sticks out at the top."""
        fall = min(self.rows - self.heights[left + column] - 1 - row for row, column in piece)
        return shifted(piece, fall, left)

    def landings(self, piece: Shape) -> dict[int, Shape]:
        """The landings that fit inside the well, keyed by the piece's leftmost column."""
        lefts = range(self.columns - extent(piece)[1] + 1)
        return {left: cells for left in lefts if min(cells := self.landing(piece, left))[0] >= 0}

    def plus(self, cells: Shape) -> Self:
        return type(self)(self.rows, self.columns, self.blocks | cells)

    def gaps(self, row: int) -> list[int]:
        return [column for column in range(self.columns) if (row, column) not in self.blocks]

    def full_rows(self) -> list[int]:
        return [row for row in range(self.rows) if not self.gaps(row)]

    def cleared(self) -> Self:
        return type(self)(self.rows, self.columns, after_clearing(self.blocks, self.full_rows()))


def after_clearing(cells: Shape, full_rows: list[int]) -> Shape:
    """Rows move down whole, so a block may stay above a hole."""
    return frozenset(
        (row + sum(full > row for full in full_rows), column)
        for row, column in cells
        if row not in full_rows
    )
