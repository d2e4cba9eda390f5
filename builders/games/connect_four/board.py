"""The rules of Connect Four, on bitboards.

A cell is one bit, and a set of cells is a bit mask. Each column takes seven bits, from the bottom
up. The seventh stays empty, so that no line wraps into the next column.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from zebra_cot.builders.games.cells import bits

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
ROW_NAMES = "ABCDEF"
BOTTOM = sum(1 << column * STRIDE for column in range(COLUMNS))
FULL_COLUMN = (1 << ROWS) - 1
BOARD = BOTTOM * FULL_COLUMN
DIRECTIONS = {1: "vertical", STRIDE: "horizontal", STRIDE - 1: "diagonal", STRIDE + 1: "diagonal"}
# The mask of every line of four cells, with its direction.
LINES = {
    line: direction
    for step, direction in DIRECTIONS.items()
    for start in range(COLUMNS * STRIDE)
    if not (line := sum(1 << start + n * step for n in range(4))) & ~BOARD
}


def cell_at(column: int, row: int) -> int:
    return 1 << column * STRIDE + row


def coords(cell: int) -> tuple[int, int]:
    """(column, row), counted from 0 at the bottom left."""
    return divmod(cell.bit_length() - 1, STRIDE)


def column_name(cell: int) -> str:
    return str(coords(cell)[0] + 1)


def cell_name(cell: int) -> str:
    return ROW_NAMES[coords(cell)[1]] + column_name(cell)


def playable(filled: int) -> int:
    return (filled + BOTTOM) & BOARD


@lru_cache(maxsize=1 << 14)
def winning_cells(discs: int) -> int:
    """The cells, empty or not, that would give `discs` four in a line."""
    found = (discs << 1) & (discs << 2) & (discs << 3)
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        before, after = discs << step, discs >> step
        found |= before & (before << step) & (after | before << 2 * step)
        found |= after & (after >> step) & (before | after >> 2 * step)
    return found & BOARD


def threatening(own: int, other: int) -> int:
    """The drops that give `own` a threat to win next move. `own` must have no win now."""
    drops = playable(own | other)
    usable = own | drops
    found = (winning_cells(own) >> 1) | ((own << 1) & (own << 2) & (BOARD >> 1))
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        # Start cells of the lines made only of own discs and playable cells, with two or more
        # discs.
        starts = usable & (usable >> step)
        if starts := starts & (starts >> 2 * step):
            both, either = own & (own >> step), own | (own >> step)
            starts &= both | (both >> 2 * step) | (either & (either >> 2 * step))
            starts |= starts << step
            found |= starts | (starts << 2 * step)
    return found & drops


def safe_drops(own: int, other: int) -> int:
    """The drops after which `other` cannot make four at once."""
    filled = own | other
    drops, danger = playable(filled), winning_cells(other) & ~filled
    if blocks := drops & danger:
        drops = 0 if blocks & (blocks - 1) else blocks
    return drops & ~(danger >> 1)


class Position(NamedTuple):
    """Bitboards: `own` for the side to move, and `other` for its opponent."""

    own: int = 0
    other: int = 0
    red_to_move: bool = True

    @classmethod
    def from_grid(cls, grid: Sequence[str], to_move: str) -> Self:
        red, yellow = (
            sum(
                cell_at(column, row)
                for row, symbols in enumerate(reversed(grid))
                for column, symbol in enumerate(symbols)
                if symbol == wanted
            )
            for wanted in "RY"
        )
        return cls(red, yellow, True) if to_move == "red" else cls(yellow, red, False)

    def grid(self) -> list[str]:
        red, filled = self.red, self.own | self.other
        return [
            "".join(
                "R" if red & cell else "Y" if filled & cell else "."
                for cell in (cell_at(column, row) for column in range(COLUMNS))
            )
            for row in reversed(range(ROWS))
        ]

    @property
    def red(self) -> int:
        return self.own if self.red_to_move else self.other

    @property
    def mover(self) -> str:
        return "Red" if self.red_to_move else "Yellow"

    @property
    def opponent(self) -> str:
        return "Yellow" if self.red_to_move else "Red"

    @property
    def drops(self) -> int:
        return playable(self.own | self.other)

    @property
    def wins(self) -> int:
        """The drops that give the mover four."""
        return winning_cells(self.own) & playable(self.own | self.other)

    @property
    def threats(self) -> int:
        """The drops that would give the opponent four."""
        return winning_cells(self.other) & playable(self.own | self.other)

    def landing(self, column: int) -> int:
        """The cell that a drop in `column` fills, or 0 if the column is full."""
        return self.drops & FULL_COLUMN << column * STRIDE

    def after(self, *drops: int) -> "Position":
        """Play the drops alternately. 0 is a null move, which reveals the other side's threats."""
        own, other, red_to_move = self
        for drop in drops:
            own, other, red_to_move = other, own | drop, not red_to_move
        # This skips NamedTuple's constructor, which is slow.
        return tuple.__new__(Position, (own, other, red_to_move))

    def threatening_drops(self) -> list[int]:
        """The drops that threaten to make four on the next move."""
        return list(bits(threatening(self.own, self.other)))

    def best_line(self, cell: int) -> int:
        """The unblocked line through `cell` with the most of the mover's discs, or 0."""
        lines = (line for line in LINES if line & cell and not line & self.other)
        return max(lines, key=lambda line: (line & self.own).bit_count(), default=0)
