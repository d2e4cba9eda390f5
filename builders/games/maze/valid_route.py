"""Multiple choice: which of four routes avoids the walls. The trace walks each one."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import COLOURS, Cell
from zebra_cot.builders.games.cells import DIRECTIONS, neighbours
from zebra_cot.builders.games.maze.base import MazeTask
from zebra_cot.builders.games.maze.board import MOVES, Maze, all_cells, manhattan
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY, scattered
from zebra_cot.builders.games.maze.picture import MazePainter
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.builders.wording import COORDINATES, cell_name, listed, option_lines, pick, sentences

LENGTHS = {"easy": (6, 8), "medium": (10, 14), "hard": (17, 22)}
MOVE_NAMES = dict(zip(MOVES, DIRECTIONS, strict=True))
# How each of the eight rotations and reflections maps the move letters.
SYMMETRIES = [
    str.maketrans("UDLR", moves)
    for moves in ("UDLR", "UDRL", "DULR", "DURL", "LRUD", "LRDU", "RLUD", "RLDU")
]


@register_task
class ValidRoute(MazeTask):
    """Choose the one route, of four, that reaches the goal without hitting a wall."""

    name = "valid_route"
    answer_type = "choice"
    examines_options = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        """All four routes are sampled before one is chosen as right, so their text is no clue."""
        side = SIDES_BY_DIFFICULTY[difficulty]

        def attempt() -> list[list[Cell]] | None:
            paths = _sample_paths(rng, side, rng.randint(*LENGTHS[difficulty]))
            return paths if paths and self.belongs({"routes": _as_routes(paths)}, split) else None

        paths = retry(attempt)
        right = rng.choice(paths)
        walked = {cell for path in paths for cell in path}
        blocks = {rng.choice(_unique_cells(path, paths)) for path in paths if path != right}
        open_cells = (scattered(rng, side, 0.42).open_cells | walked) - blocks
        maze = Maze(side, open_cells, right[0], right[-1])
        return {**maze.to_state(), "routes": _as_routes(paths)}

    def identity(self, state: State) -> list[str]:
        """The set of routes, up to symmetry. Most walls are off the routes and do not matter."""
        return min(
            sorted(route.translate(table) for route in state["routes"]) for table in SYMMETRIES
        )

    def choices(self, state: State) -> Sequence[str]:
        return [" ".join(route) for route in state["routes"]]

    def answer(self, state: State) -> str:
        maze = Maze.from_state(state)
        return FOUR_LETTERS[[walk(maze, route)[1] for route in state["routes"]].index(None)]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        painter = MazePainter(maze, style)
        steps, start = StepRecorder(rng), cell_name(maze.origin)
        steps.say_one(
            f"All four routes would lead from {start} to the goal on an empty grid, so only the "
            "walls can decide.",
            f"The start is {start}. The routes have the same length and the same end, so I have to "
            "look for walls along each.",
        )
        failed: list[str] = []
        for letter, route in zip(FOUR_LETTERS, state["routes"], strict=True):
            path, wall = walk(maze, route)
            picture = painter.draw(
                f"Route {letter}",
                routes=[([*path, wall] if wall else path, COLOURS["blue"])],
                crosses=[wall] if wall else [],
            )
            steps.say_one(f"I walk route {letter}.", f"I trace {letter} move by move.")
            # Three failures reveal the fourth route.
            steps.show(picture, reveals=wall is None or letter == FOUR_LETTERS[-2])
            if wall is None:
                steps.say(
                    f"Route {letter} stays on light cells for all {len(route)} moves, up to G."
                )
            else:
                steps.say(_describe_collision(rng, letter, path, route, wall))
                failed.append(letter)
            steps.rule_out(failed)
        steps.say(f"{listed(failed)} each hit a wall, so only {self.answer(state)} gets through.")

        question = pick(
            rng,
            "Which route leads from the green start to the red goal without touching a dark cell?",
            "Dark cells are walls. Which route takes you from the green start to the red goal?",
        )
        legend = "U, D, L and R move one cell up, down, left and right."
        text = f"{sentences(question, legend, COORDINATES)}\n\n{option_lines(self.choices(state))}"
        return steps.explanation(painter.draw(), text)


def _sample_paths(rng: Random, side: int, length: int) -> list[list[Cell]] | None:
    """Four paths with the same ends and length, each with a cell that no other has."""
    cells = all_cells(side)
    start = rng.choice(cells)
    detours = range(2, length // 2 + 1, 2)
    goals = [cell for cell in cells if length - manhattan(start, cell) in detours]
    if not goals:
        return None
    goal = rng.choice(goals)
    tries = (_random_walk(rng, side, start, goal, length) for _ in range(40))
    paths = [path for _, path in zip(FOUR_LETTERS, filter(None, tries), strict=False)]
    distinct = all(_unique_cells(path, paths) for path in paths)
    return paths if len(paths) == len(FOUR_LETTERS) and distinct else None


def _unique_cells(path: list[Cell], paths: list[list[Cell]]) -> list[Cell]:
    """The cells on this path only. A wall there blocks no other route."""
    return sorted(set(path).difference(*(other for other in paths if other is not path)))


def _random_walk(rng: Random, side: int, start: Cell, goal: Cell, length: int) -> list[Cell] | None:
    """A random self-avoiding walk of exactly `length` steps to `goal`, or None if it is stuck."""
    path = [start]
    for left in reversed(range(length)):
        onward = [
            cell
            for cell in neighbours(path[-1])
            if min(cell) >= 0 and max(cell) < side and cell not in path
            if manhattan(cell, goal) <= left and (cell != goal or left == 0)
        ]
        if not onward:
            return None
        # A bias towards the goal spreads the detours along the path.
        weights = [3 if manhattan(c, goal) < manhattan(path[-1], goal) else 1 for c in onward]
        path += rng.choices(onward, weights)
    return path


def _as_routes(paths: list[list[Cell]]) -> list[str]:
    letters = {step: letter for letter, step in MOVES.items()}
    return ["".join(letters[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(p)) for p in paths]


def walk(maze: Maze, route: str) -> tuple[list[Cell], Cell | None]:
    """The cells walked, and the wall that stopped the walk, if one did."""
    path = [maze.origin]
    for move in route:
        (cell,) = neighbours(path[-1], [MOVES[move]])
        if cell not in maze.open_cells:
            return path, cell
        path.append(cell)
    return path, None


def _describe_collision(rng: Random, letter: str, path: list[Cell], route: str, wall: Cell) -> str:
    number, direction = len(path), MOVE_NAMES[route[len(path) - 1]]
    return pick(
        rng,
        f"Move {number} of {letter} goes {direction} from {cell_name(path[-1])} into the wall at "
        f"{cell_name(wall)}, so {letter} is out.",
        f"Route {letter} fails on move {number}: one cell {direction} from {cell_name(path[-1])} "
        f"is the wall at {cell_name(wall)}.",
    )
