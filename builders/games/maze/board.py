"""A maze, and the searches that solve its tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import DIRECTIONS, neighbours
from zebra_cot.builders.task import State

MOVES = {name[0].upper(): offset for name, offset in DIRECTIONS.items()}


@dataclass(frozen=True)
class Maze:
    """`marks` are lettered cells, such as exits. Cells count from 0 here and from 1 in words."""

    side: int
    open_cells: frozenset[Cell]
    start: Cell | None = None
    goal: Cell | None = None
    marks: Mapping[str, Cell] = field(default_factory=dict)

    @classmethod
    def from_state(cls, state: State) -> Self:
        signs = {
            (row, column): sign
            for row, line in enumerate(state["grid"])
            for column, sign in enumerate(line)
        }
        places = {sign: cell for cell, sign in signs.items()}
        return cls(
            side=len(state["grid"]),
            open_cells=frozenset(cell for cell, sign in signs.items() if sign != "#"),
            start=places.get("S"),
            goal=places.get("G"),
            marks={name: (row, column) for name, (row, column) in state.get("marks", {}).items()},
        )

    def to_state(self) -> State:
        signs = dict.fromkeys(self.open_cells, ".")
        signs.update({cell: sign for cell, sign in ((self.start, "S"), (self.goal, "G")) if cell})
        span = range(self.side)
        state: State = {"grid": ["".join(signs.get((r, c), "#") for c in span) for r in span]}
        if self.marks:
            state["marks"] = {name: list(cell) for name, cell in self.marks.items()}
        return state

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
    """A shortest path from the source of `distance` to `target`."""
    path = [target]
    for wanted in reversed(range(distance[target])):
        path.append(next(cell for cell in neighbours(path[-1]) if distance.get(cell) == wanted))
    return path[::-1]
