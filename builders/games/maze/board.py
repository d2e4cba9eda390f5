"""A maze, its form in `state`, and shortest paths through it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Self

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import DIRECTIONS, from_rows, neighbours
from zebra_cot.builders.task import State

MOVES = {name[0].upper(): offset for name, offset in DIRECTIONS.items()}


@dataclass(frozen=True)
class Maze:
    """`marks` are lettered cells, such as exits. Indices start at 0 here, and at 1 in text."""

    side: int
    open_cells: frozenset[Cell]
    start: Cell | None = None
    goal: Cell | None = None
    marks: Mapping[str, Cell] = field(default_factory=dict)
    structure: str = ""

    @classmethod
    def from_state(cls, state: State) -> Self:
        grid = state["grid"]
        return cls(
            side=len(grid),
            open_cells=frozenset(all_cells(len(grid))) - from_rows(grid),
            start=min(from_rows(grid, "S"), default=None),
            goal=min(from_rows(grid, "G"), default=None),
            marks={name: (row, column) for name, (row, column) in state.get("marks", {}).items()},
        )

    def to_state(self) -> State:
        symbols = dict.fromkeys(self.open_cells, ".") | {self.start: "S", self.goal: "G"}
        span = range(self.side)
        state: State = {"grid": ["".join(symbols.get((r, c), "#") for c in span) for r in span]}
        if self.marks:
            state["marks"] = {name: list(cell) for name, cell in self.marks.items()}
        return state | ({"structure": self.structure} if self.structure else {})

    def with_random_start(self, rng: Random) -> Self:
        return replace(self, start=rng.choice(sorted(self.open_cells)))

    @property
    def walls(self) -> frozenset[Cell]:
        return frozenset(all_cells(self.side)) - self.open_cells

    @property
    def origin(self) -> Cell:
        """The start, in the tasks that have one."""
        if self.start is None:
            raise ValueError("The maze has no start.")
        return self.start

    @property
    def target(self) -> Cell:
        """The goal, in the tasks that have one."""
        if self.goal is None:
            raise ValueError("The maze has no goal.")
        return self.goal


def all_cells(side: int) -> list[Cell]:
    return [(row, column) for row in range(side) for column in range(side)]


def manhattan(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def path_to(target: Cell, distance: Mapping[Cell, int]) -> list[Cell]:
    """A shortest path to `target`, traced back through the BFS `distance` map."""
    path = [target]
    for wanted in reversed(range(distance[target])):
        path.append(next(cell for cell in neighbours(path[-1]) if distance.get(cell) == wanted))
    return path[::-1]
