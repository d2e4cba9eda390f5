"""A maze with two marks that look equally far from the start, and are not."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random
from typing import ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.base import MazeTask
from zebra_cot.builders.games.maze.board import Maze, all_cells, manhattan
from zebra_cot.builders.games.maze.flood import Flood, Wave
from zebra_cot.builders.games.maze.picture import MARK_COLOURS, MazePainter
from zebra_cot.builders.games.maze.step_readers import FloodReader
from zebra_cot.builders.levels import HARD, Range, by_level, require
from zebra_cot.builders.picture_reader import reads
from zebra_cot.builders.symmetry import canonical_shape

SIDE, WALLS = 5, 7
CENTRE = (SIDE // 2, SIDE // 2)
MARKS = ("B", "C")
QUESTION = "Which mark takes fewer steps to reach from the green start, purple or cyan?"


@dataclass(frozen=True)
class NearerParameters:
    waves: Range
    side: ClassVar[int] = SIDE

    def __post_init__(self) -> None:
        require(self.waves.low >= 4 and self.waves.high <= 9, "waves must be from 4 to 9.")


def _between(a: Cell, b: Cell) -> list[Cell]:
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(a, b, strict=True))
    return [(row, column) for row in rows for column in columns]


def _surrounding(cell: Cell) -> list[Cell]:
    return _between((cell[0] - 1, cell[1] - 1), (cell[0] + 1, cell[1] + 1))


def _steps_towards(maze: Maze, cell: Cell, goal: Cell) -> int:
    nearer = (c for c in neighbours(cell) if manhattan(c, goal) < manhattan(cell, goal))
    return sum(c in maze.open_cells for c in nearer)


def measures(maze: Maze, mark: Cell) -> dict[str, int]:
    """Heuristic estimates of a mark's distance that need no search."""
    (row, column), start, is_open = mark, maze.origin, maze.open_cells.__contains__
    return {
        "rows and columns to each mark": manhattan(start, mark),
        "straight line to each mark": (row - start[0]) ** 2 + (column - start[1]) ** 2,
        "walls on the way to each mark": sum(not is_open(cell) for cell in _between(start, mark)),
        "open cells beside each mark": sum(map(is_open, neighbours(mark))),
        "open cells of the eight around each mark": sum(map(is_open, _surrounding(mark))),
        "each mark's distance from the centre": manhattan(mark, CENTRE),
    }


def _nearer(flood: Flood) -> tuple[int, str]:
    """The nearer mark's distance and colour."""
    return min((flood.distance[at], MARK_COLOURS[name]) for name, at in flood.maze.marks.items())


def _waves(state: State) -> list[Wave]:
    flood = Flood(Maze.from_state(state))
    depth, colour = _nearer(flood)
    return flood.waves(1, depth, colour, known_at=depth - 1)


@register_task
class NearerMark(MazeTask):
    """Run BFS in a maze until it reaches one of two marks, which look equally far away."""

    name = "nearer_mark"
    answer_type = "text"
    max_level = HARD

    def parameters(self, level: int) -> NearerParameters:
        return NearerParameters(by_level(level, Range(4, 6), Range(7, 8), Range(9, 9)))

    def sample(self, rng: Random, parameters: NearerParameters, split: str) -> State:
        waves, (winner, loser) = parameters.waves.sample(rng), rng.sample(MARKS, 2)

        def attempt() -> State | None:
            layout = Maze(SIDE, frozenset(rng.sample(all_cells(SIDE), SIDE**2 - WALLS)))
            if not self.belongs(layout.to_state(), split):
                return None
            for start in rng.sample(sorted(layout.open_cells), len(layout.open_cells)):
                maze = replace(layout, start=start)
                distance = Flood(maze).distance
                # Both lie behind a detour, so that walking straight at a mark reaches neither.
                far = [c for c, steps in distance.items() if manhattan(start, c) < steps >= waves]
                pairs = [
                    (near, other)
                    for near, other in combinations(far, 2)
                    if distance[near] == waves < distance[other]
                    and manhattan(start, near) == manhattan(start, other)
                    and manhattan(CENTRE, near) == manhattan(CENTRE, other)
                    and measures(maze, near) == measures(maze, other)
                ]
                if pairs:
                    marks = sorted(zip((winner, loser), rng.choice(pairs), strict=True))
                    return replace(maze, marks=dict(marks)).to_state()
            return None

        return retry(attempt, limit=400_000)

    def identity(self, state: State) -> list[str]:
        return canonical_shape(Maze.from_state(state).open_cells)

    def answer(self, state: State) -> str:
        return _nearer(Flood(Maze.from_state(state)))[1]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter, steps = MazePainter(Maze.from_state(state), style), StepRecorder(rng)
        for wave in _waves(state):
            steps.say("I spread the flood.")
            steps.show(wave.draw(painter), wave)
        steps.say("It has covered a mark.")
        return steps.explanation(painter.draw(), QUESTION)

    def cues(self, state: State) -> dict[str, Hashable]:
        """For each shortcut, which mark it favours, if either. The last two are not made equal."""
        maze = Maze.from_state(state)
        start = maze.origin
        first, second = (
            measures(maze, mark)
            | {
                "open steps from the start towards each mark": _steps_towards(maze, start, mark),
                "open steps from each mark towards the start": _steps_towards(maze, mark, start),
            }
            for mark in maze.marks.values()
        )
        return {name: (first[name] > second[name]) - (first[name] < second[name]) for name in first}


@reads(NearerMark.name)
class NearerMarkReader(FloodReader):
    def waves(self) -> Sequence[Wave]:
        return _waves(self.state)
