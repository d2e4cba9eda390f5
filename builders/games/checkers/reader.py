"""Reads a drawn checkers board and checks that a legal move leads to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing.reading import CellReader, Reading, Template, as_rows
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.checkers.base import position_of
from zebra_cot.builders.games.checkers.board import Move, Position, between, cell_of, mask_of
from zebra_cot.builders.games.checkers.picture import BoardPainter
from zebra_cot.builders.picture_reader import (
    GridPictureReader,
    SearchTree,
    reads,
    refuse,
    refuse_any,
)

EMPTY_BOARD = ("-.-.-.-.", ".-.-.-.-") * 4


@reads("forced_shot", "best_of_four")
class CheckersReader(GridPictureReader):
    """Symbols: `b` and `w` for men, capitals for kings, `.` empty, and `-` a light square."""

    illegal_reason = "No legal move leads here from an earlier board."

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.start = position_of(state)
        self._tree = SearchTree(self.start, _symbols(self.start))

    def cell_reader(self) -> CellReader:
        return _cell_reader(self.style)

    def read(self, picture: Image) -> Reading:
        """A cross marks a piece that was just captured, so its square reads as empty."""
        reading = super().read(picture)
        return replace(reading, cells=tuple(line.replace("x", ".") for line in reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        light = {(row, column) for (row, column), _ in reading.items() if (row + column) % 2 == 0}
        refuse_any(reading.where("-") ^ light, "The light squares are not the board's at {}.")

        def successors(start: Position) -> Iterator[Position]:
            ends = map(start.after, self.moves(start))
            return (end for end in ends if _symbols(end) == reading.cells)

        if not self._tree.extend(reading.cells, successors):
            refuse(self.illegal_reason)

    def moves(self, position: Position) -> list[Move]:
        return position.moves()


@reads("longest_capture")
class CaptureReader(CheckersReader):
    illegal_reason = "It is no run of jumps, whole or begun, from the problem's board."

    def moves(self, position: Position) -> list[Move]:
        """Every prefix of a capture from the start, since the trace draws each fork."""
        routes = position.captures() if position == self.start else []
        paths = {route.path[:end] for route in routes for end in range(2, len(route.path) + 1)}
        return [Move(path, sum(between(*jump) for jump in pairwise(path))) for path in paths]


def _symbols(position: Position) -> tuple[str, ...]:
    rows = {
        cell_of(at): ("bB" if at & position.black else "wW")[bool(at & position.kings)]
        for at in bits(position.own | position.other)
    }
    return as_rows(rows, EMPTY_BOARD)


@cache
def _cell_reader(style: Style) -> CellReader:
    """Templates of each piece, on one- and two-digit squares, with and without a ring."""
    painter, kings = BoardPainter(style), mask_of(range(1, 33, 2))
    black, white = mask_of([5, 6, 17, 18]), mask_of([7, 8, 23, 24])
    position = Position(black, white, kings & (black | white))
    taken = mask_of([1, 28])
    templates = []
    for ringed in (0, black | white):
        picture = painter.draw("", position, Move((), taken), ringed)
        rows = as_rows({cell_of(at): "x" for at in bits(taken)}, _symbols(position))
        shown = black | white | (0 if ringed else taken | mask_of([3, 30]))
        cells = [(7, 7), *map(cell_of, bits(shown))]
        templates += [Template(rows[row][column], picture, (row, column)) for row, column in cells]
    return CellReader(painter.grid, templates, detail=12, rim=0.08)
