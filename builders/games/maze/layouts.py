"""Random maze generators."""

from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.board import Maze, all_cells

SIDES_BY_DIFFICULTY = {"easy": 6, "medium": 9, "hard": 13}


def scattered(rng: Random, side: int, density: float) -> Maze:
    """Each cell is independently a wall with probability `density`, as in FrozenLake."""
    return Maze(side, frozenset(cell for cell in all_cells(side) if rng.random() >= density))


def corridors(rng: Random, side: int, closed: int = 0) -> Maze:
    """A randomised DFS maze, with a few loops added and `closed` doors shut. `side` is odd."""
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


def winding(rng: Random, difficulty: str) -> Maze:
    """A maze with long detours. Easy ones are too small for corridors."""
    side = SIDES_BY_DIFFICULTY[difficulty]
    if difficulty == "easy":
        return scattered(rng, side, 0.28)
    return corridors(rng, side) if rng.random() < 0.5 else scattered(rng, side, 0.33)
