"""Grids with a symbol in each cell, which three tasks draw and their readers read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zebra_cot.builders.drawing import COLOURS, Canvas, Cell, Colour, Grid, mix

Symbols = tuple[str, ...]


class Look(NamedTuple):
    """A cell's colour, and that of a disc on it. In a tiny picture the disc fills the cell."""

    fill: Colour
    disc: Colour | None = None


def as_symbols(rows: int, columns: int, cells: Mapping[Cell, str], empty: str = ".") -> Symbols:
    return tuple(
        "".join(cells.get((row, column), empty) for column in range(columns)) for row in range(rows)
    )


@dataclass(frozen=True)
class SymbolPainter:
    grid: Grid
    looks: Mapping[str, Look]

    def paint(self, canvas: Canvas, symbols: Sequence[str]) -> Canvas:
        grid, is_tiny = self.grid, self.grid.style.tiny
        for cell in grid.cells():
            fill, disc = self.looks[symbols[cell[0]][cell[1]]]
            grid.fill(canvas, cell, disc if disc and is_tiny else fill)
            if disc and not is_tiny:
                canvas.circle(grid.centre(cell), grid.pitch * 0.38, disc, COLOURS["black"], 1.5)
        # The theme's own lines would not show on the paper.
        grid.rule(canvas, mix(grid.style.theme.line, COLOURS["black"], 0.25))
        return canvas
