"""The base class of the maze tasks, and the wording that their questions share."""

from random import Random
from typing import Any

from zebra_cot.builders.drawing import Style
from zebra_cot.builders.games.cells import bfs_distances
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.picture import MARK_COLOURS
from zebra_cot.builders.games.symmetry import canonical_shape
from zebra_cot.builders.task import State, Task
from zebra_cot.builders.wording import COORDINATES, listed, pick


class MazeTask(Task):
    config = "maze"
    draws_tiny = True

    def min_tiny_size(self, parameters: Any) -> int:
        return int(parameters.side) if hasattr(parameters, "side") else 1

    def identity(self, state: State) -> Any:
        """The shape of the region reachable from the start, wherever the start and marks are."""
        maze = Maze.from_state(state)
        return canonical_shape(bfs_distances(maze.open_cells, maze.origin))


def moving_rules(rng: Random) -> str:
    rule = pick(
        rng,
        "Dark cells are walls, and each step goes up, down, left or right.",
        "A step moves one cell up, down, left or right, never onto a dark cell.",
        "You may step up, down, left or right between light cells; the dark ones are blocked.",
    )
    return f"{rule} {COORDINATES}"


def mark_names(maze: Maze, style: Style) -> str:
    """Tiny pictures have no letters, so their questions name each mark's colour."""
    return listed(f"{name} ({MARK_COLOURS[name]})" if style.tiny else name for name in maze.marks)
