"""`largest_region` and `visit_marks` drew other pictures in version 0.1.0, whose rows still open.

This module holds the readers of those pictures, and chooses a row's reader by its state.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise, permutations
from typing import ClassVar

import numpy as np
from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing import COLOURS, Cell, Colour, mix
from zebra_cot.builders.drawing.reading import Reading, as_rows
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.picture import MARK_COLOURS, REACHED, region_colour
from zebra_cot.builders.games.maze.reader import MazeReader, Tints
from zebra_cot.builders.games.maze.regions import regions_of
from zebra_cot.builders.games.maze.step_readers import (
    FULL,
    RegionReader,
    VisitReader,
    check_colours_kept,
    region_symbols,
)
from zebra_cot.builders.games.maze.visit_marks import Legs
from zebra_cot.builders.picture_reader import REPEATS, check_progress, reads, refuse, refuse_any

PALE = "abcdef"
FADES = (0, 0.2, 0.4, 0.6, 0.8)
# The most shortest paths tried for a leg. Cells that allow more are a blob rather than a walk.
MAX_PATHS = 12


def _tint(fade: float) -> Colour:
    return mix(REACHED, COLOURS["white"], fade)


@reads("largest_region")
def largest_region_reader(state: State, problem: Image) -> MazeReader:
    return (RegionReader if "shade" in state else PocketReader)(state, problem)


@reads("visit_marks")
def visit_marks_reader(state: State, problem: Image) -> MazeReader:
    return (VisitReader if "stride" in state else WalkReader)(state, problem)


class PocketReader(MazeReader):
    """Crosses read as `x`, and a region's pale colour as a lower-case letter."""

    has_crosses = True
    tints: ClassVar[Tints] = (
        *RegionReader.tints[: len(PALE)],
        *((symbol, mix(region_colour(n), COLOURS["white"], 0.45)) for n, symbol in enumerate(PALE)),
    )

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._stage = 0

    def check(self, reading: Reading, max_steps: int) -> None:
        """The stages: pockets crossed out, other regions pale, then each in full colour."""
        self.check_maze(reading, f"x{FULL}{PALE}")
        found = regions_of(self.state)
        pockets = [region for region in found if len(region) < self.maze.side // 2]
        contenders = [region for region in found if region not in pockets]
        wrong = reading.where("x") ^ frozenset().union(*pockets)
        refuse_any(wrong, "The crosses are not on just the pockets at {}.")
        symbols = region_symbols(reading, contenders)
        hues = {FULL[PALE.index(symbol)] if symbol in PALE else symbol for symbol in symbols}
        is_tinted = hues != {"."}
        if is_tinted and len(hues - {"."}) < len(symbols):
            refuse("Not every region has a colour of its own.")
        stage = 1 + is_tinted + sum(symbol in FULL for symbol in symbols)
        check_progress(stage, self._stage, max_steps)
        check_colours_kept(reading, self.accepted)
        self._stage = stage


class WalkReader(MazeReader):
    """Whole floods between stops, which fade with distance, and walks through all the marks."""

    tints: ClassVar[Tints] = tuple(("o", _tint(fade)) for fade in FADES)
    tiny_tints: ClassVar[Tints] = tuple(
        ("+", mix(COLOURS[colour], COLOURS["black"], 0.2)) for colour in MARK_COLOURS.values()
    )
    # The lines of four legs, side by side, cover most of a cell.
    tolerance = 0.95

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._legs = Legs(self.maze)
        self._seen_floods: set[tuple[str, int]] = set()

    def read(self, picture: Image) -> Reading:
        """The palest tint is almost white, so at full size visited cells are found by their ink."""
        reading = super().read(picture)
        if self.style.tiny:
            return reading
        inked = set(self.inked(reading)) - reading.where("#")
        blueness = _blueness(reading)
        is_flood = any(blueness[cell] > 30 for cell in reading.where("o") & inked)
        symbols = dict.fromkeys(reading.where("o"), ".")
        symbols |= dict.fromkeys(inked, "o" if is_flood else "+")
        return replace(reading, cells=as_rows(symbols, reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "o+")
        flooded, walked = reading.where("o"), reading.where("+")
        if (flooded and walked) or (flooded | walked) & self.tokens.keys():
            refuse("It is neither one flood nor one walk among the marks.")
        if walked:
            self._check_walk(reading, walked)
        else:
            self._check_flood(reading, flooded)

    def _check_walk(self, reading: Reading, walked: frozenset[Cell]) -> None:
        """Two orders can cover the same cells, in other colours."""
        orders = self._legs.orders()
        if not (ways := sum(self._is_walk(walked, order) for order in orders)):
            refuse("It is no chain of shortest paths from the start through every mark.")
        self.refuse_duplicate(reading)
        if self.accepted.count(reading) >= ways:
            refuse(REPEATS)

    def _check_flood(self, reading: Reading, flooded: frozenset[Cell]) -> None:
        """Two floods can cover the same cells, so the source is inferred from the fading tint."""
        legs, blueness = self._legs, _blueness(reading)
        distances = {(a, legs.length(a, b)) for a, b in permutations(legs.stops, 2)}
        errors = {}
        for source, depth in sorted(distances):
            distance = legs.floods[source].distance
            reached = {cell for cell, steps in distance.items() if steps <= depth}
            if reached - self.tokens.keys() == flooded:
                tints = {cell: _tint(FADES[-1] * distance[cell] / depth) for cell in flooded}
                gaps = [blueness[cell] - blue + red for cell, (red, _, blue) in tints.items()]
                errors[source, depth] = np.var(gaps)
        if not errors:
            refuse("It is no flood from one stop as far as another.")
        best = {flood for flood in errors if errors[flood] == min(errors.values())}
        if best <= self._seen_floods:
            refuse(REPEATS)
        self._seen_floods.add(min(best - self._seen_floods))

    def _is_walk(self, walked: frozenset[Cell], order: str) -> bool:
        if len(walked) > self._legs.total(order):
            return False
        cells = walked | self.tokens.keys()
        covers = {frozenset(self.tokens)}
        for a, b in pairwise(order):
            inside = {cell: n for cell, n in self._legs.floods[a].distance.items() if cell in cells}
            paths = list(islice(_paths(self._legs.stops[b], inside), MAX_PATHS))
            covers = {cover | path for cover in covers for path in paths}
        return frozenset(cells) in covers


def _blueness(reading: Reading) -> np.ndarray:
    """Blue minus red of each cell's background, which is lighter than any ink on it."""
    background = reading.patches.max(-1).astype(int)
    return np.asarray(background[..., 2] - background[..., 0])


def _paths(cell: Cell, distance: Mapping[Cell, int]) -> Iterator[frozenset[Cell]]:
    """Every shortest path from `cell` back to the BFS source."""
    if not distance[cell]:
        yield frozenset([cell])
    for before in neighbours(cell):
        if distance.get(before) == distance[cell] - 1:
            yield from (path | {cell} for path in _paths(before, distance))
