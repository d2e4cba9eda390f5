"""Random self-avoiding paths that share their ends and their length."""

from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import SIDES, neighbours
from zebra_cot.builders.games.maze.board import manhattan

LONGEST_BULGE = 3


def rival_paths(rng: Random, side: int, length: int, count: int) -> list[list[Cell]] | None:
    """`count` paths of `length` moves, each of which a wall could block alone."""
    start, goal = ((rng.randrange(side), rng.randrange(side)) for _ in range(2))
    spare = length - manhattan(start, goal)
    if spare % 2 or not 2 <= spare <= length * 2 / 3:
        return None
    paths = [_with_detours(rng, side, _staircase(rng, start, goal), length) for _ in range(count)]
    return paths if all(len(x) == length + 1 and wall_sites(x, paths) for x in paths) else None


def wall_sites(path: list[Cell], paths: list[list[Cell]]) -> list[Cell]:
    """The cells on this path only, past its first third, so that it does not fail at once."""
    late = path[len(path) // 3 :]
    return sorted(set(late).difference(*(other for other in paths if other is not path)))


def _staircase(rng: Random, start: Cell, goal: Cell) -> list[Cell]:
    down, right = goal[0] - start[0], goal[1] - start[1]
    moves = [(1 if down > 0 else -1, 0)] * abs(down) + [(0, 1 if right > 0 else -1)] * abs(right)
    path = [start]
    for move in rng.sample(moves, len(moves)):
        path += neighbours(path[-1], [move])
    return path


def _with_detours(rng: Random, side: int, path: list[Cell], length: int) -> list[Cell]:
    """Shifting a few consecutive cells aside adds two moves. The result may still be too short."""
    for _ in range(20 * length):
        if len(path) > length:
            break
        first, (down, right) = rng.randrange(len(path) - 1), rng.choice(SIDES)
        part = path[first : first + rng.randint(1, LONGEST_BULGE) + 1]
        bulge = [(row + down, column + right) for row, column in part]
        if all(cell not in path and min(cell) >= 0 and max(cell) < side for cell in bulge):
            path = [*path[: first + 1], *bulge, *path[first + len(part) - 1 :]]
    return path
