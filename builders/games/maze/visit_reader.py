"""Judging the floods that measure the legs between marks, and the walks through them all."""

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
from zebra_cot.builders.games.maze.picture import MARK_COLOURS, REACHED
from zebra_cot.builders.games.maze.reader import MazeReader, Tints
from zebra_cot.builders.games.maze.visit_marks import Legs
from zebra_cot.builders.picture_reader import REPEATS, reads, refuse

FADES = (0, 0.2, 0.4, 0.6, 0.8)
# Cells that offer a leg more shortest paths than this are a blot, not a walk.
MOST_PATHS = 12


def _tint(fade: float) -> Colour:
    return mix(REACHED, COLOURS["white"], fade)


@reads("visit_marks")
class VisitReader(MazeReader):
    tints: ClassVar[Tints] = tuple(("o", _tint(fade)) for fade in FADES)
    tiny_tints: ClassVar[Tints] = tuple(
        ("+", mix(COLOURS[colour], COLOURS["black"], 0.2)) for colour in MARK_COLOURS.values()
    )
    # The lines of four legs, side by side, leave little of a cell to be seen.
    tolerance = 0.95

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._legs = Legs(self.maze)
        self._floods: set[tuple[str, int]] = set()

    def read(self, picture: Image) -> Reading:
        """The palest tint is all but white, so at full size a flood's cells count by their ink."""
        reading = super().read(picture)
        if self.style.tiny:
            return reading
        inked = set(self.inked(reading)) - reading.where("#")
        blueness = _blueness(reading)
        is_flood = any(blueness[cell] > 30 for cell in reading.where("o") & inked)
        signs = dict.fromkeys(reading.where("o"), ".")
        signs |= dict.fromkeys(inked, "o" if is_flood else "+")
        return replace(reading, cells=as_rows(signs, reading.cells))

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
        orders = ("S" + "".join(order) for order in permutations(self._legs.marks))
        if not (ways := sum(self._is_walk(walked, order) for order in orders)):
            refuse("It is no chain of shortest paths from the start through every mark.")
        self.refuse_duplicate(reading)
        if self.accepted.count(reading) >= ways:
            refuse(REPEATS)

    def _check_flood(self, reading: Reading, flooded: frozenset[Cell]) -> None:
        """Two floods can cover the same cells. Each fades with the distance from its own stop."""
        legs, blueness = self._legs, _blueness(reading)
        floods = {(a, legs.length(a, b)) for a, b in permutations(legs.places, 2)}
        misfits = {}
        for source, depth in sorted(floods):
            distance = legs.floods[source]
            reached = {cell for cell, steps in distance.items() if steps <= depth}
            if reached - self.tokens.keys() == flooded:
                tints = {cell: _tint(FADES[-1] * distance[cell] / depth) for cell in flooded}
                gaps = [blueness[cell] - blue + red for cell, (red, _, blue) in tints.items()]
                misfits[source, depth] = np.var(gaps)
        if not misfits:
            refuse("It is no flood from one stop as far as another.")
        likest = {flood for flood in misfits if misfits[flood] == min(misfits.values())}
        if likest <= self._floods:
            refuse(REPEATS)
        self._floods.add(min(likest - self._floods))

    def _is_walk(self, walked: frozenset[Cell], order: str) -> bool:
        if len(walked) > self._legs.total(order):
            return False
        cells = walked | self.tokens.keys()
        covers = {frozenset(self.tokens)}
        for a, b in pairwise(order):
            inside = {cell: n for cell, n in self._legs.floods[a].items() if cell in cells}
            paths = list(islice(_paths(self._legs.places[b], inside), MOST_PATHS))
            covers = {cover | path for cover in covers for path in paths}
        return frozenset(cells) in covers


def _blueness(reading: Reading) -> np.ndarray:
    """Of each cell's ground, which is lighter than any ink on it."""
    ground = reading.patches.max(-1).astype(int)
    return np.asarray(ground[..., 2] - ground[..., 0])


def _paths(cell: Cell, distance: Mapping[Cell, int]) -> Iterator[frozenset[Cell]]:
    """Each way down from `cell` to distance 0."""
    if not distance[cell]:
        yield frozenset([cell])
    for before in neighbours(cell):
        if distance.get(before) == distance[cell] - 1:
            yield from (path | {cell} for path in _paths(before, distance))
