"""Find the length of a shortest path, by BFS one layer at a time."""

from dataclasses import dataclass, replace
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.games.maze.base import MazeTask, moving_rules
from zebra_cot.builders.games.maze.board import Maze, manhattan, path_to
from zebra_cot.builders.games.maze.flood import Flood, Wave, spread_to
from zebra_cot.builders.games.maze.layouts import FloodParameters, side_of
from zebra_cot.builders.games.maze.picture import MazePainter, size_for_numbers
from zebra_cot.builders.levels import Range, by_level
from zebra_cot.builders.symmetry import canonical_form
from zebra_cot.builders.wording import cell_name, pick, sentences

MIN_DETOUR = 4


@dataclass(frozen=True)
class PathParameters(FloodParameters):
    """With `detour`, the path's `length` is more than the Manhattan distance."""

    length: Range
    detour: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        least = MIN_DETOUR if self.detour else 2
        self.require_distances("length", self.length, least, self.longest_path)


@register_task
class ShortestPath(MazeTask):
    """Count the steps of a shortest path from the start to the goal."""

    name = "shortest_path"
    answer_type = "integer"

    def parameters(self, level: int) -> PathParameters:
        return PathParameters(
            side=side_of(level),
            walls=by_level(level, 28, 33, 33),
            corridors=level > 0,
            length=by_level(level, Range(2, 7), Range(8, 17), Range(18, 40), step=8),
            stride=by_level(level, 1, 2, 2),
            detour=level > 0,
        )

    def min_image_size(self, parameters: PathParameters) -> int:
        return size_for_numbers(parameters.side, parameters.length.high)

    def sample(self, rng: Random, parameters: PathParameters, split: str) -> State:
        length = parameters.length.sample(rng)

        def attempt() -> State | None:
            maze = parameters.layout(rng).with_random_start(rng)
            goals = Flood(maze).frontier(length)
            if parameters.detour:
                goals = [goal for goal in goals if manhattan(maze.origin, goal) < length]
            if not goals:
                return None
            state = replace(maze, goal=rng.choice(goals)).to_state()
            return {**state, "stride": parameters.stride} if self.belongs(state, split) else None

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
        maze, waves = Maze.from_state(state), waves_to_goal(state)
        painter, length, stride = MazePainter(maze, style), waves[-1].depth, stride_of(state)
        steps = StepRecorder(rng, _plan(rng))
        for wave in waves:
            # Always announce a full stride, so a shorter last one does not reveal the goal.
            steps.say(spread_to(rng, wave.after + stride, may_stop=stride > 1))
            steps.show(wave.draw(painter), wave)
            if wave.depth < length:
                steps.say(wave.dead_ends(rng))
                steps.say_one(
                    "The goal is not reached yet.",
                    "The goal is still outside the flood.",
                    "The goal must be farther than this.",
                )
        last_cell = cell_name(path_to(maze.target, waves[-1].flood.distance)[-2])
        steps.say_one(
            f"The flood enters the goal from {last_cell} at step {length}, and stops there. "
            "A shorter path would have arrived in an earlier wave.",
            f"The goal is reached from {last_cell}, so I stop. No earlier wave got there, "
            f"which makes {length} steps the least.",
        )
        return steps.explanation(painter.draw(), sentences(_question(rng), moving_rules(rng)))


def stride_of(state: State) -> int:
    """Rows of version 0.1.0 store no stride."""
    return int(state.get("stride", 1 if len(state["grid"]) <= side_of(0) else 2))


def waves_to_goal(state: State) -> list[Wave]:
    """A numbered cell next to the goal already gives the answer."""
    flood = Flood(Maze.from_state(state))
    length = flood.distance[flood.maze.target]
    return flood.waves(stride_of(state), length, str(length), known_at=length - 1)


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
