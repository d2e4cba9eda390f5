"""Find the cell with the greatest BFS distance from the start."""

from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.games.maze.base import MazeTask, moving_rules
from zebra_cot.builders.games.maze.board import Maze, manhattan
from zebra_cot.builders.games.maze.flood import Flood, even_stages, spread_to
from zebra_cot.builders.games.maze.layouts import winding
from zebra_cot.builders.games.maze.picture import MazePainter
from zebra_cot.builders.wording import cell_name, listed, pick, sentences

# Some other branch must end within this many steps of the farthest cell.
MAX_MARGIN = 3


@register_task
class FarthestCell(MazeTask):
    """Name the reachable cell whose shortest path from the start is the longest."""

    name = "farthest_cell"
    answer_type = "list"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            maze = winding(rng, difficulty).with_random_start(rng)
            flood = Flood(maze)
            farthest = flood.frontier(flood.depth)
            if flood.depth <= maze.side or len(farthest) > 1:
                return None
            if not flood.ends(flood.depth - MAX_MARGIN - 1, flood.depth - 1):
                return None
            max_manhattan = max(manhattan(maze.origin, cell) for cell in flood.distance)
            is_non_obvious = (
                manhattan(maze.origin, farthest[0]) < max_manhattan
                and _reveal_step(maze, flood) > 2
            )
            return maze.to_state() if is_non_obvious or difficulty == "easy" else None

        return retry(attempt)

    def answer(self, state: State) -> str:
        return _farthest(Flood(Maze.from_state(state)))

    def count_answers(self, state: State) -> tuple[int, int]:
        """Any open cell but the start."""
        return 1, len(Maze.from_state(state).open_cells) - 1

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        flood, painter = Flood(maze), MazePainter(maze, style)
        steps = StepRecorder(rng)
        steps.say_one(
            "A cell that looks near may need a long way round. The farthest one is where a flood "
            "from the start ends.",
            "I flood the maze from the start: the last cell to be covered is the farthest.",
        )
        for after, depth in pairwise([0, *even_stages(flood.depth, maze.side // 2)]):
            steps.say(spread_to(rng, depth))
            steps.show(flood.draw(painter, depth))
            if depth < flood.depth:
                steps.say(flood.describe(rng, after, depth))
                steps.say_one(
                    "The flood can still move, so the farthest cell is not covered yet.",
                    "Some branch goes on, and its end will beat all of these.",
                )
        steps.say(_conclusion(flood))

        ask = pick(
            rng,
            "Of the cells that can be reached from the green start, which takes the most steps "
            "by its shortest path?",
            "Which reachable cell is farthest from the green start, counting the steps of the "
            "shortest path to it?",
        )
        question = sentences(ask, moving_rules(rng))
        return steps.explanation(painter.draw(), question, reveal_step=_reveal_step(maze, flood))


def _farthest(flood: Flood) -> str:
    return cell_name(flood.frontier(flood.depth)[0])


def _reveal_step(maze: Maze, flood: Flood) -> int:
    """The answer is evident once only one branch of the BFS is still growing."""
    stages = enumerate(even_stages(flood.depth, maze.side // 2), 1)
    return next(n for n, depth in stages if len(flood.ends(depth, flood.depth)) <= 1)


def _conclusion(flood: Flood) -> str:
    second = max(flood.distance[cell] for cell in flood.ends(0, flood.depth - 1))
    rivals = flood.ends(second - 1, second)
    branch = "branch ends" if len(rivals) == 1 else "branches end"
    return (
        f"The flood is complete. The next longest {branch} at {listed(map(cell_name, rivals))}, "
        f"after {second} steps. Only {_farthest(flood)} needs {flood.depth}."
    )
