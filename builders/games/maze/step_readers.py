"""Checks the floods, routes and coloured regions that are drawn on a maze."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar

from PIL.Image import Image

from zebra_cot.builders import State
from zebra_cot.builders.drawing import COLOURS, mix
from zebra_cot.builders.drawing.reading import Reading, as_rows
from zebra_cot.builders.games.maze.board import manhattan
from zebra_cot.builders.games.maze.farthest_cell import waves_to_the_end
from zebra_cot.builders.games.maze.flood import Flood, Wave
from zebra_cot.builders.games.maze.picture import (
    COLLISION,
    FRONTIER,
    REACHED,
    REGION_COLOURS,
    ROUTE,
    region_colour,
)
from zebra_cot.builders.games.maze.reachable_exits import waves_to_exits
from zebra_cot.builders.games.maze.reader import MazeReader, Tints
from zebra_cot.builders.games.maze.regions import Region, regions_of
from zebra_cot.builders.games.maze.shortest_path import waves_to_goal
from zebra_cot.builders.games.maze.valid_route import Stretch, stretches
from zebra_cot.builders.games.maze.visit_marks import waves_between_stops
from zebra_cot.builders.picture_reader import REPEATS, check_progress, reads, refuse, refuse_any

FULL = "123456789"[: len(REGION_COLOURS)]
PATH = mix(COLOURS["white"], COLOURS["green"], 0.55)


class FloodReader(MazeReader):
    """A picture may add as many BFS layers as the longest of the task's own waves."""

    tints: ClassVar[Tints] = (("o", REACHED), ("*", FRONTIER))

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        waves, self._layer = self.waves(), 0
        self._stride = max(wave.depth - wave.after for wave in waves)
        layers = [(x.flood, n) for x in waves for n in range(x.after + 1, x.depth + 1)]
        self._end, (last, depth) = len(layers), layers[-1]
        layers += [(last, n) for n in range(depth + 1, last.depth + 1)]
        self._layers = [self._cells(flood, depth) for flood, depth in layers]
        self._pictures = [self._cells(wave.flood, wave.depth) for wave in waves]

    @abstractmethod
    def waves(self) -> Sequence[Wave]: ...

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "o*+")
        # A layer that reaches only a token changes no cell, so several may fit.
        if not (fits := self.fitting_layers(reading)):
            wrong = (
                [(r, c) for (r, c), symbol in reading.items() if symbol != layer[r][c]]
                for layer in self._layers
            )
            refuse_any(min(wrong, key=len), "No flood from the start looks like this at {}.")
        # Floods from two stops can cover the same cells, and differ only in their numbers.
        if self.accepted.count(reading) >= self._pictures.count(reading.cells):
            self.refuse_duplicate(reading)
        onward = [n for n in fits if n > self._layer] or fits[-1:]
        if onward[0] > self._end:
            refuse("The flood goes on past the goal.")
        reach = self._stride * max_steps
        check_progress(onward[0], self._layer, reach)
        self._layer = max(n for n in onward if n == onward[0] or n <= self._layer + reach)

    def fitting_layers(self, reading: Reading) -> list[int]:
        return [n for n, layer in enumerate(self._layers, 1) if layer == reading.cells]

    def _cells(self, flood: Flood, depth: int) -> tuple[str, ...]:
        hidden = {self.maze.origin} if self.style.tiny else self.tokens
        symbols = {
            cell: "*" if steps == depth else "o"
            for cell, steps in flood.distance.items()
            if 0 < steps <= depth and cell not in hidden
        }
        return as_rows(symbols, self.blank)


@reads("farthest_cell")
class FarthestReader(FloodReader):
    def waves(self) -> Sequence[Wave]:
        return waves_to_the_end(self.state)


@reads("reachable_exits")
class ExitsReader(FloodReader):
    def waves(self) -> Sequence[Wave]:
        return waves_to_exits(self.state)


class VisitReader(FloodReader):
    def waves(self) -> Sequence[Wave]:
        return waves_between_stops(self.state)


@reads("shortest_path")
class ShortestPathReader(FloodReader):
    tints: ClassVar[Tints] = (*FloodReader.tints, ("+", PATH))

    def waves(self) -> Sequence[Wave]:
        return waves_to_goal(self.state)

    def fitting_layers(self, reading: Reading) -> list[int]:
        """The flood that reaches the goal may also show any one shortest path, in green."""
        if not (between := reading.where("+")):
            return super().fitting_layers(reading)
        distance = Flood(self.maze).distance
        path = sorted(
            {self.maze.origin, *between, self.maze.target}, key=lambda x: distance.get(x, 0)
        )
        is_joined = all(manhattan(a, b) == 1 for a, b in pairwise(path))
        bare = as_rows(dict.fromkeys(between, "o"), reading.cells)
        is_shortest = len(path) - 1 == self._end and path[-1] == self.maze.target
        return (
            [self._end] if is_joined and is_shortest and bare == self._layers[self._end - 1] else []
        )


@reads("valid_route")
class RouteReader(MazeReader):
    """The routes may be walked in any order."""

    tiny_tints: ClassVar[Tints] = (("+", ROUTE), ("x", COLLISION))
    # In a large maze, the dot at the route's head covers most of a cell.
    tolerance = 0.9

    def __init__(self, state: State, problem: Image) -> None:
        super().__init__(state, problem)
        self._routes: dict[str, list[tuple[str, ...]]] = {}
        for stretch in stretches(state):
            self._routes.setdefault(stretch.letter, []).append(self._cells(stretch))

    def read(self, picture: Image) -> Reading:
        reading = super().read(picture)
        walls = reading.where("#")
        symbols = {cell: "x" if cell in walls else "+" for cell in self.inked(reading)}
        return replace(reading, cells=as_rows(symbols, reading.cells))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, "+", "x")
        if not (routes := [route for route in self._routes.values() if reading.cells in route]):
            refuse("It is none of the routes, walked by whole strides or to the first wall.")
        # Routes that begin alike have the same pictures at first.
        if self.accepted[-1:] == [reading] or self.accepted.count(reading) >= len(routes):
            refuse(REPEATS)
        drawn = {earlier.cells for earlier in self.accepted}
        behind = (route[: route.index(reading.cells)] for route in routes)
        if not any(len(x) < max_steps or drawn & {*x[-max_steps:]} for x in behind):
            refuse("It skips a step.")

    def _cells(self, stretch: Stretch) -> tuple[str, ...]:
        symbols = {cell: "+" if cell in self.maze.open_cells else "x" for cell in stretch.path}
        return as_rows(symbols | self.tokens, self.blank)


@reads("count_regions")
class RegionReader(MazeReader):
    tints: ClassVar[Tints] = tuple((symbol, region_colour(n)) for n, symbol in enumerate(FULL))

    def check(self, reading: Reading, max_steps: int) -> None:
        self.check_maze(reading, *((FULL, "") if self.state["shade"] == "light" else ("", FULL)))
        found = regions_of(self.state)
        colours = [symbol for symbol in region_symbols(reading, found) if symbol in FULL]
        if len(set(colours)) < min(len(colours), len(FULL)):
            refuse("Two regions share a colour.")
        before = region_symbols(self.accepted[-1], found) if self.accepted else []
        check_progress(len(colours), sum(symbol in FULL for symbol in before), max_steps)
        check_colours_kept(reading, self.accepted)


def region_symbols(reading: Reading, found: Sequence[Region]) -> list[str]:
    """Each region's symbol. Refuses a region that has more than one."""
    symbols = [{reading.cells[row][column] for row, column in region} for region in found]
    mixed = [min(region) for region, own in zip(found, symbols, strict=True) if len(own) > 1]
    refuse_any(mixed, "A region is not all of one colour, from {}.")
    return [own.pop() for own in symbols]


def check_colours_kept(reading: Reading, accepted: Sequence[Reading]) -> None:
    for last in accepted[-1:]:
        lost = [(r, c) for r, c in last.where(FULL) if reading.cells[r][c] != last.cells[r][c]]
        refuse_any(lost, "A region has lost its colour at {}.")
