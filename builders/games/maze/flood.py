"""BFS from the start, drawn as a flood fill in stages. Several tasks' traces use it."""

import math
from collections.abc import Sequence
from random import Random

from PIL.Image import Image

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import bfs_distances, neighbours
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.picture import FRONTIER, PATH, REACHED, MazePainter
from zebra_cot.builders.wording import cell_name, counted, listed, pick, sentences

MAX_CELLS_NAMED = 3


def even_stages(depth: int, count: int) -> list[int]:
    """The BFS depths to draw: ceil(depth * i / count) for i = 1..count, without duplicates."""
    return sorted({math.ceil(depth * stage / count) for stage in range(1, count + 1)})


class Flood:
    """`distance` is each reachable cell's BFS distance from the start, and `depth` the largest."""

    def __init__(self, maze: Maze) -> None:
        self.distance = bfs_distances(maze.open_cells, maze.origin)
        self.depth = max(self.distance.values())

    def frontier(self, depth: int) -> list[Cell]:
        return sorted(cell for cell, steps in self.distance.items() if steps == depth)

    def ends(self, after: int, until: int) -> list[Cell]:
        """The BFS leaves (no deeper neighbour) with `after` < distance <= `until`."""
        return sorted(
            cell
            for cell, steps in self.distance.items()
            if after < steps <= until
            and all(self.distance.get(neighbour, 0) <= steps for neighbour in neighbours(cell))
        )

    def draw(self, painter: MazePainter, depth: int, path: Sequence[Cell] = ()) -> Image:
        reached = {cell: steps for cell, steps in self.distance.items() if steps <= depth}
        tints = {cell: FRONTIER if steps == depth else REACHED for cell, steps in reached.items()}
        return painter.draw(
            f"Within {counted(depth, 'step')} of the start",
            tints=tints | dict.fromkeys(path, PATH),
            numbers=reached,
        )

    def describe(self, rng: Random, after: int, depth: int) -> str:
        """Describe the frontier at `depth`, and the dead ends found since depth `after`."""
        frontier, ends = self.frontier(depth), self.ends(after, depth)
        where = _name_or_count(frontier, "cells")
        reached = pick(
            rng,
            f"The front now consists of {where}.",
            f"Step {depth} reaches {where}.",
            f"At distance {depth} the flood stands on {where}.",
        )
        if not ends:
            return reached
        where = _name_or_count(ends, "places")
        return sentences(
            reached,
            pick(
                rng,
                f"It runs out at {where}, with nothing new to enter.",
                f"There is no way on from {where}.",
                f"I can drop {where}, from which no new cell can be entered.",
            ),
        )


def spread_to(rng: Random, depth: int) -> str:
    return pick(
        rng,
        f"I spread to distance {depth}.",
        f"I push the front out to distance {depth}.",
        f"Next I mark all that lies within {counted(depth, 'step')}.",
    )


def _name_or_count(cells: Sequence[Cell], plural: str) -> str:
    return (
        listed(map(cell_name, cells)) if len(cells) <= MAX_CELLS_NAMED else f"{len(cells)} {plural}"
    )
