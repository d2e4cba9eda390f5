"""Reading a drawn maze, and judging the floods and routes on it.

Signs: `#` wall, `.` open, `S`, `G` and `A` to `D` as in the maze, `o` reached, `*` the front,
`+` walked, `x` crossed, and a digit or a small letter for a region's full or pale colour.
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
from zebra_cot.builders.drawing.reading import TOLERANCE, CellReader, Reading, Specimen, as_rows
from zebra_cot.builders.games.maze.board import Maze, all_cells, manhattan
from zebra_cot.builders.games.maze.flood import Flood
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY
from zebra_cot.builders.games.maze.picture import FRONT, PATH, REACHED, MazePainter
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

# A cell has a line or a number on it if its levels span more than this.
INK_CONTRAST = 40
# In units. Against sharp specimens, a blurred purple token is nearer the pink one.
SOFTENING = 2
# A cell full of coloured lines is a little like a token, and a token much more so.
TOKEN_HANDICAP = 0.2


class MazeReader(GridPictureReader):
    # The colours that the task's steps give to whole cells, at full size and in tiny pictures.
    tints: ClassVar[Tints] = ()
    tiny_tints: ClassVar[Tints] = ()
    has_crosses: ClassVar[bool] = False
    tolerance: ClassVar[float] = TOLERANCE

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.maze = Maze.from_state(state)
        self.blank = as_rows({cell: name for name, cell in self.maze.marks.items()}, state["grid"])
        self.tokens = {
            (r, c): sign
            for r, c in all_cells(self.maze.side)
            if (sign := self.blank[r][c]).isalpha()
        }

    def cell_reader(self) -> CellReader:
        return self._cell_reader

    @cached_property
    def _cell_reader(self) -> CellReader:
        """Tokens are cut from the problem, as a shift of under a pixel spoils their match."""
        tints = self.tints + (self.tiny_tints if self.style.tiny else ())
        grid, specimens = _grounds(self.style, self.maze.side, tints, self.has_crosses)
        views, handicap = [self.problem], 0.0
        if not self.style.tiny:
            blur = ImageFilter.GaussianBlur(SOFTENING * self.style.scale)
            views, handicap = [self.problem, *self._on_front()], TOKEN_HANDICAP
            views += [view.filter(blur) for view in views]
        tokens = [
            Specimen(sign, view, cell, handicap)
            for cell, sign in self.tokens.items()
            for view in views
        ]
        return CellReader(grid, [*specimens, *tokens], tolerance=self.tolerance)

    def _on_front(self) -> list[Image]:
        """The tokens on a flood's front, where a yellow one could pass for bare orange."""
        if ("*", FRONT) not in self.tints:
            return []
        return [MazePainter(self.maze, self.style).draw(tints=dict.fromkeys(self.tokens, FRONT))]

    def inked(self, reading: Reading) -> list[Cell]:
        """The cells with a line or a number. Tiny pictures have neither, and tokens hide both."""
        if self.style.tiny:
            return []
        contrast = np.ptp(reading.patches, axis=-1).max(-1)
        return [cell for cell in reading.where(".#o") if contrast[cell] > INK_CONTRAST]

    def check_maze(self, reading: Reading, on_open: str, on_walls: str = "") -> None:
        """Nothing has changed but by these signs. In a tiny picture they may hide a token."""
        changed = []
        for (row, column), sign in reading.items():
            was = self.blank[row][column]
            can_hide = was == "." or (self.style.tiny and was not in "#S")
            if sign != was and sign not in (on_walls if was == "#" else on_open * can_hide):
                changed.append((row, column))
        refuse_any(changed, "The walls or marks are not the problem's at {}.")
        if reading.cells == self.blank:
            refuse(COPIES_PROBLEM)


@reads("farthest_cell", "reachable_exits")
class FloodReader(MazeReader):
    tints: ClassVar[Tints] = (("o", REACHED), ("*", FRONT))

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self.flood, self._depth = Flood(self.maze), 0

    def limits(self) -> tuple[int, int]:
        """How many waves one picture may add, and the last wave."""
        return math.ceil(self.flood.depth / (self.maze.side // 2)), self.flood.depth

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "o*+")
        stride, end = self.limits()
        faults = {depth: self.faults(reading, depth) for depth in range(1, self.flood.depth + 1)}
        refuse_any(min(faults.values(), key=len), "No flood from the start looks like this at {}.")
        # A wave that only enters a token leaves the cells as they were.
        depths = [depth for depth, cells in faults.items() if not cells]
        depth = next((depth for depth in depths if depth > self._depth), depths[-1])
        self.refuse_duplicate(reading)
        if depth > end:
            refuse("The flood goes on past the goal.")
        check_progress(depth, self._depth, stride * max_steps)
        self._depth = depth

    def faults(self, reading: Reading, depth: int) -> list[Cell]:
        """Where the picture differs from the flood to `depth`."""
        signs = {
            cell: "*" if steps == depth else "o"
            for cell, steps in self.flood.distance.items()
            if 0 < steps <= depth and (self.style.tiny or cell not in self.tokens)
        }
        wanted = as_rows({**signs, **self.path_signs(reading, depth)}, self.blank)
        return [(r, c) for (r, c), sign in reading.items() if sign != wanted[r][c]]

    def path_signs(self, reading: Reading, depth: int) -> Mapping[Cell, str]:
        return {}


@reads("shortest_path")
class ShortestPathReader(FloodReader):
    tints: ClassVar[Tints] = (*FloodReader.tints, ("+", PATH))

    def limits(self) -> tuple[int, int]:
        stride = 1 if self.maze.side <= SIDES_BY_DIFFICULTY["easy"] else 2
        return stride, self.flood.distance[self.maze.target]

    def path_signs(self, reading: Reading, depth: int) -> Mapping[Cell, str]:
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
        signs = {cell: "x" if cell in walls else "+" for cell in self.inked(reading)}
        return replace(reading, cells=as_rows(signs, reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "+", "x")
        if reading.cells not in map(self._walked, self.state["routes"]):
            refuse("It is none of the routes, walked to its end or to the first wall.")
        if reading in self.accepted:
            refuse(REPEATS)

    def _walked(self, route: str) -> tuple[str, ...]:
        path, wall = walk(self.maze, route)
        signs = dict.fromkeys(path, "+") | ({wall: "x"} if wall else {})
        return as_rows(signs | self.tokens, self.blank)


@cache
def _grounds(style: Style, side: int, tints: Tints, crosses: bool) -> tuple[Grid, list[Specimen]]:
    """Every kind of cell but the tokens."""
    cells = iter(all_cells(side))
    places = {sign: next(cells) for sign in ("#", ".", *"x" * crosses)}
    tinted = [(sign, next(cells), colour) for sign, colour in tints]
    painter = MazePainter(Maze(side, frozenset(all_cells(side)) - {places["#"]}), style)
    picture = painter.draw(
        tints={cell: colour for _, cell, colour in tinted}, crosses=[places["x"]] if crosses else []
    )
    found = [*places.items(), *((sign, cell) for sign, cell, _ in tinted)]
    return painter.grid, [Specimen(sign, picture, cell) for sign, cell in found]
