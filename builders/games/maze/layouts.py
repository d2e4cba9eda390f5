"""Random walls."""

from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import neighbours
from zebra_cot.builders.games.maze.board import Maze, all_cells

SIDES_BY_DIFFICULTY = {"easy": 6, "medium": 9, "hard": 13}


def scattered(rng: Random, side: int, wall_share: float) -> Maze:
    """Each cell is a wall by chance, as on a frozen lake."""
    return Maze(side, frozenset(cell for cell in all_cells(side) if rng.random() >= wall_share))


def corridors(rng: Random, side: int, closed: int = 0) -> Maze:
    """Passages dug depth first, a few loops added, then `closed` doors shut. `side` is odd."""
    rooms = [cell for cell in all_cells(side) if cell[0] % 2 == cell[1] % 2 == 0]
    trail = [rng.choice(rooms)]
    undug = set(rooms) - set(trail)
    doors: set[Cell] = set()
    while trail:
        here = trail[-1]
        if onward := [
            c for c in neighbours(here, ((-2, 0), (2, 0), (0, -2), (0, 2))) if c in undug
        ]:
            room = rng.choice(onward)
            doors.add(((here[0] + room[0]) // 2, (here[1] + room[1]) // 2))
            undug.remove(room)
            trail.append(room)
        else:
            trail.pop()
    shut = [cell for cell in all_cells(side) if sum(cell) % 2 and cell not in doors]
    doors.update(rng.sample(shut, side // 3))
    doors.difference_update(rng.sample(sorted(doors), closed))
    return Maze(side, frozenset([*rooms, *doors]))


def winding(rng: Random, difficulty: str) -> Maze:
    """A maze with long ways round. Easy ones are too small for corridors."""
    side = SIDES_BY_DIFFICULTY[difficulty]
    if difficulty == "easy":
        return scattered(rng, side, 0.28)
    return corridors(rng, side) if rng.random() < 0.5 else scattered(rng, side, 0.33)
