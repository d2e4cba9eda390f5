"""Find the length of a shortest path, by BFS one layer at a time."""

from dataclasses import replace
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.games.maze.base import MazeTask, moving_rules
from zebra_cot.builders.games.maze.board import Maze, manhattan, path_to
from zebra_cot.builders.games.maze.flood import Flood, spread_to
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY, winding
from zebra_cot.builders.games.maze.picture import MazePainter
from zebra_cot.builders.games.symmetry import canonical_form
from zebra_cot.builders.wording import cell_name, pick, sentences

LENGTHS = {"easy": (2, 7), "medium": (8, 17), "hard": (18, 40)}


@register_task
class ShortestPath(MazeTask):
    """Count the steps of a shortest path from the start to the goal."""

    name = "shortest_path"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        length = rng.randint(*LENGTHS[difficulty])

        def attempt() -> State | None:
            maze = winding(rng, difficulty).with_random_start(rng)
            goals = Flood(maze).frontier(length)
            if difficulty != "easy":
                # Otherwise the Manhattan distance would be the answer.
                goals = [goal for goal in goals if manhattan(maze.origin, goal) < length]
            if not goals:
                return None
            state = replace(maze, goal=rng.choice(goals)).to_state()
            return state if self.belongs(state, split) else None

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        """The cells that the BFS has visited when it reaches the goal, up to symmetry."""
        maze = Maze.from_state(state)
        distance = Flood(maze).distance
        covered = {cell: "." for cell, steps in distance.items() if steps <= distance[maze.target]}
        return canonical_form(covered | {maze.origin: "S", maze.target: "G"})

    def answer(self, state: State) -> str:
        maze = Maze.from_state(state)
        return str(Flood(maze).distance[maze.target])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        flood, painter = Flood(maze), MazePainter(maze, style)
        length = flood.distance[maze.target]
        path = path_to(maze.target, flood.distance)
        stride = 1 if maze.side == SIDES_BY_DIFFICULTY["easy"] else 2
        steps = StepRecorder(rng, _plan(rng), spread_to(rng, min(stride, length)))
        for depth in range(stride, length, stride):
            # A numbered cell next to the goal already reveals the answer.
            steps.show(flood.draw(painter, depth), reveals=depth == length - 1)
            steps.say(flood.describe(rng, depth - stride, depth))
            steps.say_one(
                "The goal is not reached yet.",
                "The goal is still outside the flood.",
                "The goal must be farther than this.",
            )
            # Always announce a full stride, so a shorter last one does not reveal the goal.
            steps.say(spread_to(rng, depth + stride))
        # A tiny picture has no numbers, and needs its colours for the flood.
        steps.show(flood.draw(painter, length, () if style.tiny else path))
        last_cell = cell_name(path[-2])
        steps.say_one(
            f"The flood enters the goal from {last_cell} at step {length}, and stops there. "
            "A shorter path would have arrived in an earlier wave.",
            f"The goal is reached from {last_cell}, so I stop. No earlier wave got there, "
            f"which makes {length} steps the least.",
        )
        return steps.explanation(painter.draw(), sentences(_question(rng), moving_rules(rng)))


def _question(rng: Random) -> str:
    return pick(
        rng,
        "How many steps long is the shortest path from the green start to the red goal?",
        "What is the fewest number of steps that leads from the green start to the red goal?",
        "Find the length, in steps, of a shortest route from the green start to the red goal.",
    )


def _plan(rng: Random) -> str:
    return pick(
        rng,
        "Walls may force a detour, so I flood the maze from the start in all directions at once.",
        "A flood from the start meets every cell first by a shortest path, the goal included.",
        "Following one corridor could miss a shorter one, so I search them all together.",
    )
