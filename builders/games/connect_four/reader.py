"""Reads a drawn Connect Four board and checks that legal drops lead to it."""

from collections.abc import Iterable, Iterator
from functools import cache

from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import LINES, ROWS, Position, cell_at
from zebra_cot.builders.games.connect_four.picture import BoardPainter
from zebra_cot.builders.picture_reader import (
    GridPictureReader,
    SearchTree,
    reads,
    refuse,
    refuse_any,
)


@reads("forced_four", "losing_drop")
class ConnectFourReader(GridPictureReader):
    """Symbols: `R` and `Y` for the discs, and `.` for an empty cell."""

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.start = Position.from_grid(state["grid"], state["to_move"])
        self._tree = SearchTree(self.start, tuple(state["grid"]))

    def cell_reader(self) -> CellReader:
        return _cell_reader(self.style)

    def check(self, reading: Reading, max_steps: int) -> None:
        grid, discs = self.state["grid"], reading.where("RY")
        lost = [(r, c) for (r, c), symbol in reading.items() if grid[r][c] not in (".", symbol)]
        refuse_any(lost, "The problem's disc is gone or has changed colour at {}.")
        floating = [(r, c) for r, c in discs if r < ROWS - 1 and (r + 1, c) not in discs]
        refuse_any(floating, "A disc floats at {}.")
        goal = Position.from_grid(reading.cells, "red")
        if not self._tree.extend(reading.cells, lambda start: self.successors(start, goal)):
            refuse("No drop in turn, or forced run of drops, leads here from an earlier board.")

    def successors(self, start: Position, goal: Position) -> list[Position]:
        """From the problem, one drop and the block that it forces. Later, any forcing line."""
        ends = list(dict.fromkeys(_ends(start, goal)))
        return [end for end in ends if start != self.start or end in _first_steps(start)]


@reads("saving_drop")
class SavingDropReader(ConnectFourReader):
    def successors(self, start: Position, goal: Position) -> list[Position]:
        """Also allows a pass, followed by a threat of the opponent's or by its whole win."""
        passed = start.after(0)
        ends = _ends(passed, goal) if start == self.start else ()
        threats = list(_first_steps(passed, passed.threatening_drops()))
        shown = (end for end in ends if _is_won(end) or end in threats)
        return [*super().successors(start, goal), *shown][:1]


def _first_steps(position: Position, drops: Iterable[int] | None = None) -> Iterator[Position]:
    for drop in bits(position.drops) if drops is None else drops:
        yield (after := position.after(drop))
        yield from map(after.after, bits(after.threats))


def _ends(position: Position, goal: Position, blocked: bool | None = None) -> Iterator[Position]:
    """Positions equal to `goal`, by lines whose later drops are forced blocks or follow one."""
    own, other = (goal.own, goal.other) if position.red_to_move else (goal.other, goal.own)
    if position.own & ~own or position.other & ~other or _is_won(position):
        return
    for drop in bits(position.drops & own):
        is_block = bool(drop & position.threats)
        if blocked is False and not is_block:
            continue
        after = position.after(drop)
        if (after.other, after.own) == (own, other):
            yield after
        yield from _ends(after, goal, is_block)


def _is_won(position: Position) -> bool:
    return any(line & position.other == line for line in LINES)


@cache
def _cell_reader(style: Style) -> CellReader:
    """Templates of old discs, new discs, and empty cells with and without a ring."""
    red, yellow, bottom = cell_at(0, 0), cell_at(1, 0), ROWS - 1
    painter = BoardPainter(Position(red, yellow), style)
    drops = [cell_at(2, 0), cell_at(3, 0)]
    picture = painter.draw("", drops, marked=cell_at(4, 0))
    templates = [Template(symbol, picture, (bottom, n)) for n, symbol in enumerate("RYRY..")]
    templates.append(Template(".", painter.draw("", drops[:1], cell_at(4, 0)), (bottom, 4)))
    return CellReader(painter.grid, templates, detail=10)
