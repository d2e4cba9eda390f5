"""Reads a drawn maze, and checks the flood fills and routes on it.

Symbols: `#` wall, `.` open, `S`, `G` and `A` to `D` as in the maze, `o` visited, `*` the BFS
frontier, `+` on a path, `x` crossed out, and a digit or lower-case letter for a region's full or
pale colour.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from PIL import ImageFilter
from PIL.Image import Image

from zebra_cot.builders import State, Style
from zebra_cot.builders.drawing import COLOURS, Cell, Colour, Grid
from zebra_cot.builders.drawing.reading import TOLERANCE, CellReader, Reading, Template, as_rows
from zebra_cot.builders.games.maze.board import Maze, all_cells, manhattan
from zebra_cot.builders.games.maze.flood import Flood
from zebra_cot.builders.games.maze.picture import FRONTIER, PATH, REACHED, MazePainter
from zebra_cot.builders.games.maze.shortest_path import stride_of
from zebra_cot.builders.games.maze.valid_route import walk
from zebra_cot.builders.picture_reader import (
    COPIES_PROBLEM,
    REPEATS,
    GridPictureReader,
    check_progress,
    reads,
    refuse,
    refuse_any,
)

Tints = tuple[tuple[str, Colour], ...]

# A cell contains a line or a number if its pixel values span more than this.
INK_CONTRAST = 40
# The blur radius of the extra templates, in canvas units. With only sharp templates, a blurred
# purple token reads as pink.
BLUR_RADIUS = 2
# A penalty on token templates, because a cell full of coloured lines slightly resembles one.
TOKEN_PENALTY = 0.2


class MazeReader(GridPictureReader):
    # The (symbol, colour) fills that the task draws, and the extra ones in tiny pictures.
    tints: ClassVar[Tints] = ()
    tiny_tints: ClassVar[Tints] = ()
    has_crosses: ClassVar[bool] = False
    tolerance: ClassVar[float] = TOLERANCE

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.maze = Maze.from_state(state)
        self.blank = as_rows({cell: name for name, cell in self.maze.marks.items()}, state["grid"])
        self.tokens = {
            (r, c): symbol
            for r, c in all_cells(self.maze.side)
            if (symbol := self.blank[r][c]).isalpha()
        }

    def cell_reader(self) -> CellReader:
        return self._cell_reader

    @cached_property
    def _cell_reader(self) -> CellReader:
        """Token templates are cropped from the problem, as a sub-pixel shift spoils the match."""
        tints = self.tints + (self.tiny_tints if self.style.tiny else ())
        grid, templates = _templates(self.style, self.maze.side, tints, self.has_crosses)
        views, penalty = [self.problem], 0.0
        if not self.style.tiny:
            blur = ImageFilter.GaussianBlur(BLUR_RADIUS * self.style.scale)
            views, penalty = [self.problem, *self._on_frontier()], TOKEN_PENALTY
            views += [view.filter(blur) for view in views]
        tokens = [
            Template(symbol, view, cell, penalty)
            for cell, symbol in self.tokens.items()
            for view in views
        ]
        return CellReader(grid, [*templates, *tokens], tolerance=self.tolerance)

    def _on_frontier(self) -> list[Image]:
        """The tokens drawn on the frontier, where a yellow one could be read as plain orange."""
        if ("*", FRONTIER) not in self.tints:
            return []
        return [MazePainter(self.maze, self.style).draw(tints=dict.fromkeys(self.tokens, FRONTIER))]

    def inked(self, reading: Reading) -> list[Cell]:
        """The cells that contain a line or a number, other than tokens. None in a tiny picture."""
        if self.style.tiny:
            return []
        contrast = np.ptp(reading.patches, axis=-1).max(-1)
        return [cell for cell in reading.where(".#o") if contrast[cell] > INK_CONTRAST]

    def check_maze(self, reading: Reading, on_open: str, on_walls: str = "") -> None:
        """Allow only the changes `on_open` and `on_walls`, which may hide a token if tiny."""
        changed = []
        for (row, column), symbol in reading.items():
            was = self.blank[row][column]
            can_hide = was == "." or (self.style.tiny and was not in "#S")
            if symbol != was and symbol not in (on_walls if was == "#" else on_open * can_hide):
                changed.append((row, column))
        refuse_any(changed, "The walls or marks are not the problem's at {}.")
        if reading.cells == self.blank:
            refuse(COPIES_PROBLEM)


@reads("farthest_cell", "reachable_exits")
class FloodReader(MazeReader):
    tints: ClassVar[Tints] = (("o", REACHED), ("*", FRONTIER))

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.flood, self._depth = Flood(self.maze), 0

    def limits(self) -> tuple[int, int]:
        """The most BFS layers that one picture may add, and the last layer."""
        return math.ceil(self.flood.depth / (self.maze.side // 2)), self.flood.depth

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "o*+")
        stride, end = self.limits()
        mismatches = {n: self.mismatches(reading, n) for n in range(1, self.flood.depth + 1)}
        closest = min(mismatches.values(), key=len)
        refuse_any(closest, "No flood from the start looks like this at {}.")
        # A layer that reaches only a token changes no cell, so several depths may fit.
        depths = [depth for depth, cells in mismatches.items() if not cells]
        depth = next((depth for depth in depths if depth > self._depth), depths[-1])
        self.refuse_duplicate(reading)
        if depth > end:
            refuse("The flood goes on past the goal.")
        check_progress(depth, self._depth, stride * max_steps)
        self._depth = depth

    def mismatches(self, reading: Reading, depth: int) -> list[Cell]:
        """The cells where the picture differs from the BFS at `depth`."""
        symbols = {
            cell: "*" if steps == depth else "o"
            for cell, steps in self.flood.distance.items()
            if 0 < steps <= depth and (self.style.tiny or cell not in self.tokens)
        }
        wanted = as_rows({**symbols, **self.path_symbols(reading, depth)}, self.blank)
        return [(r, c) for (r, c), symbol in reading.items() if symbol != wanted[r][c]]

    def path_symbols(self, reading: Reading, depth: int) -> Mapping[Cell, str]:
        return {}


@reads("shortest_path")
class ShortestPathReader(FloodReader):
    tints: ClassVar[Tints] = (*FloodReader.tints, ("+", PATH))

    def limits(self) -> tuple[int, int]:
        return stride_of(self.state), self.flood.distance[self.maze.target]

    def path_symbols(self, reading: Reading, depth: int) -> Mapping[Cell, str]:
        """The flood that reaches the goal may show any one shortest path."""
        between = sorted(reading.where("+"), key=lambda cell: self.flood.distance.get(cell, 0))
        path = [self.maze.origin, *between, self.maze.target]
        is_joined = all(manhattan(a, b) == 1 for a, b in pairwise(path))
        is_shortest = len(path) - 1 == depth == self.limits()[1]
        return dict.fromkeys(between, "+") if is_joined and is_shortest else {}


@reads("valid_route")
class RouteReader(MazeReader):
    tiny_tints: ClassVar[Tints] = (("+", COLOURS["blue"]), ("x", COLOURS["brown"]))

    def read(self, picture: Image) -> Reading:
        reading = super().read(picture)
        walls = reading.where("#")
        symbols = {cell: "x" if cell in walls else "+" for cell in self.inked(reading)}
        return replace(reading, cells=as_rows(symbols, reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "+", "x")
        if reading.cells not in map(self._walked, self.state["routes"]):
            refuse("It is none of the routes, walked to its end or to the first wall.")
        if reading in self.accepted:
            refuse(REPEATS)

    def _walked(self, route: str) -> tuple[str, ...]:
        path, wall = walk(self.maze, route)
        symbols = dict.fromkeys(path, "+") | ({wall: "x"} if wall else {})
        return as_rows(symbols | self.tokens, self.blank)


@cache
def _templates(style: Style, side: int, tints: Tints, crosses: bool) -> tuple[Grid, list[Template]]:
    """Templates of every kind of cell except the tokens."""
    cells = iter(all_cells(side))
    basic = {symbol: next(cells) for symbol in ("#", ".", *"x" * crosses)}
    tinted = [(symbol, next(cells), colour) for symbol, colour in tints]
    painter = MazePainter(Maze(side, frozenset(all_cells(side)) - {basic["#"]}), style)
    picture = painter.draw(
        tints={cell: colour for _, cell, colour in tinted}, crosses=[basic["x"]] if crosses else []
    )
    found = [*basic.items(), *((symbol, cell) for symbol, cell, _ in tinted)]
    return painter.grid, [Template(symbol, picture, cell) for symbol, cell in found]
