"""Random maze generators."""

from dataclasses import dataclass
from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.board import Maze, all_cells
from zebra_cot.builders.levels import by_level, require

SIDES_BY_DIFFICULTY = {"easy": 6, "medium": 9, "hard": 13}
MIN_SIDE = 5


def side_of(level: int) -> int:
    """21 at level 8, which is the most that 512 pixels can number."""
    return by_level(level, 6, 9, 13, step=4 / 3)


@dataclass(frozen=True)
class MazeParameters:
    side: int

    def __post_init__(self) -> None:
        require(self.side >= MIN_SIDE, f"side must be at least {MIN_SIDE}.")


@dataclass(frozen=True)
class WindingParameters(MazeParameters):
    """With `corridors`, half the mazes tried are corridors. Others are `walls` percent wall."""

    walls: int
    corridors: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        require(20 <= self.walls <= 40, "walls must be from 20 to 40 percent.")

    def layout(self, rng: Random, closed: int = 0) -> Maze:
        if self.corridors and rng.random() < 0.5:
            return corridors(rng, self.side, closed)
        return scattered(rng, self.side, self.walls / 100)


def scattered(rng: Random, side: int, density: float) -> Maze:
    """Each cell is independently a wall with probability `density`, as in FrozenLake."""
    return Maze(side, frozenset(cell for cell in all_cells(side) if rng.random() >= density))


def corridors(rng: Random, side: int, closed: int = 0) -> Maze:
    """A randomised DFS maze, with a few loops added and `closed` doors shut."""
    if side % 2 == 0:
        return _stretched(rng, corridors(rng, side - 1, closed))
    rooms = [cell for cell in all_cells(side) if cell[0] % 2 == cell[1] % 2 == 0]
    stack = [rng.choice(rooms)]
    unvisited = set(rooms) - set(stack)
    doors: set[Cell] = set()
    while stack:
        here = stack[-1]
        if onward := [
            c for c in neighbours(here, ((-2, 0), (2, 0), (0, -2), (0, 2))) if c in unvisited
        ]:
            room = rng.choice(onward)
            doors.add(((here[0] + room[0]) // 2, (here[1] + room[1]) // 2))
            unvisited.remove(room)
            stack.append(room)
        else:
            stack.pop()
    shut = [cell for cell in all_cells(side) if sum(cell) % 2 and cell not in doors]
    doors.update(rng.sample(shut, side // 3))
    doors.difference_update(rng.sample(sorted(doors), closed))
    return Maze(side, frozenset([*rooms, *doors]))


def _stretched(rng: Random, maze: Maze) -> Maze:
    """Corridors need an odd side. For an even one, a row and a column of doors are doubled."""
    rows, columns = (sorted([*range(maze.side), rng.randrange(1, maze.side, 2)]) for _ in range(2))
    cells = all_cells(maze.side + 1)
    kept = frozenset((r, c) for r, c in cells if (rows[r], columns[c]) in maze.open_cells)
    return Maze(maze.side + 1, kept)


def winding(rng: Random, difficulty: str) -> Maze:
    """A maze with long detours. Easy ones are too small for corridors."""
    side = SIDES_BY_DIFFICULTY[difficulty]
    if difficulty == "easy":
        return scattered(rng, side, 0.28)
    return corridors(rng, side) if rng.random() < 0.5 else scattered(rng, side, 0.33)
