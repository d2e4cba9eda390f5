"""The shortest walk through all marks (an open TSP): BFS each distance, then compare the orders."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import COLOURS, mix
from zebra_cot.builders.games.cells import bfs_distances
from zebra_cot.builders.games.maze.base import MazeTask, mark_names, moving_rules
from zebra_cot.builders.games.maze.board import Maze, path_to
from zebra_cot.builders.games.maze.layouts import winding
from zebra_cot.builders.games.maze.picture import MARK_COLOURS, REACHED, MazePainter
from zebra_cot.builders.wording import listed, pick, sentences

MARKS = {"easy": "AB", "medium": "ABC", "hard": "ABCD"}
# The fraction of problems where nearest-first is not optimal. Unforced, it nearly always is.
GREEDY_FAILURE_RATE = 0.6


class Legs:
    """Shortest paths between the start, S, and the marks. An order is a string such as "SBA"."""

    def __init__(self, maze: Maze) -> None:
        self.stops = {"S": maze.origin, **maze.marks}
        self.marks = "".join(maze.marks)
        self.distances = {
            name: bfs_distances(maze.open_cells, at) for name, at in self.stops.items()
        }

    def length(self, a: str, b: str) -> int:
        return self.distances[a][self.stops[b]]

    def total(self, order: str) -> int:
        return sum(self.length(a, b) for a, b in pairwise(order))

    def best(self, prefix: str = "S") -> str:
        rest = [mark for mark in self.marks if mark not in prefix]
        return min((prefix + "".join(order) for order in permutations(rest)), key=self.total)

    def greedy(self) -> str:
        order = "S"
        for _ in self.marks:
            order += min((self.length(order[-1], m), m) for m in self.marks if m not in order)[1]
        return order

    def added_up(self, order: str) -> str:
        lengths = " + ".join(str(self.length(a, b)) for a, b in pairwise(order))
        return f"{'-'.join(order)} takes {lengths} = {self.total(order)}"


@register_task
class VisitMarks(MazeTask):
    """Count the steps of the shortest walk from the start that visits every mark."""

    name = "visit_marks"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        names = MARKS[difficulty]
        # With two marks the nearer one is always the better first stop.
        greedy_fails = len(names) > 2 and rng.random() < GREEDY_FAILURE_RATE

        def attempt() -> State | None:
            maze = winding(rng, difficulty).with_random_start(rng)
            reachable = sorted(set(bfs_distances(maze.open_cells, maze.origin)) - {maze.origin})
            if len(reachable) < len(maze.open_cells) // 2:
                return None
            if not self.belongs(maze.to_state(), split):
                return None
            marks = dict(zip(names, rng.sample(reachable, len(names)), strict=True))
            maze = replace(maze, marks=marks)
            legs = Legs(maze)
            fails = legs.total(legs.greedy()) > legs.total(legs.best())
            apart = all(legs.length(a, b) > 1 for a, b in permutations(legs.stops, 2))
            return maze.to_state() if apart and fails == greedy_fails else None

        return retry(attempt)

    def answer(self, state: State) -> str:
        legs = Legs(Maze.from_state(state))
        return str(legs.total(legs.best()))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        legs, painter = Legs(maze), MazePainter(maze, style)
        stops = list(legs.stops)
        steps = StepRecorder(rng, _plan(rng))
        # Distances are symmetric, so the last mark needs no BFS of its own.
        for number, source in enumerate(stops[:-1]):
            later = stops[number + 1 :]
            steps.say_one(f"I flood from {source}.", f"I measure outwards from {source}.")
            steps.show(_draw_flood(painter, legs, source, later))
            lengths = listed(f"{legs.length(source, mark)} to {mark}" for mark in later)
            steps.say(f"From {source} it is {lengths}.")

        greedy, best = legs.greedy(), legs.best()
        steps.say("Now all legs are known. It is tempting always to go to the nearest mark left.")
        steps.show(_draw_walk(painter, legs, greedy))
        orders = "; ".join(legs.added_up(legs.best(f"S{mark}")) for mark in legs.marks)
        steps.say(
            f"That way, {legs.added_up(greedy)}. It need not be the least, so I take the best "
            f"order for each first stop: {orders}."
        )
        if legs.total(greedy) == legs.total(best):
            steps.say(f"No order does better, so {legs.total(best)} steps is the least.")
        else:
            steps.say(f"Nearest-first is beaten, and I draw {'-'.join(best)} to check it.")
            steps.show(_draw_walk(painter, legs, best))
            steps.say(
                f"This walk passes every mark in {legs.total(best)} steps, "
                f"{legs.total(greedy) - legs.total(best)} fewer than the tempting one."
            )

        question = pick(
            rng,
            f"What is the fewest number of steps in which you can visit {mark_names(maze, style)} "
            "from the green start?",
            f"From the green start, S, you must visit {mark_names(maze, style)}. How many steps "
            "has the shortest such walk?",
        )
        rules = "Any order will do, cells may be crossed again, and you need not return."
        return steps.explanation(painter.draw(), sentences(question, rules, moving_rules(rng)))


def _plan(rng: Random) -> str:
    return pick(
        rng,
        "The best walk is a chain of shortest paths, so I need the distances between the start, "
        "S, and all the marks.",
        "Two things decide this: how far apart the stops are, and their order. I call the start "
        "S and get the distances first.",
    )


def _draw_flood(painter: MazePainter, legs: Legs, source: str, targets: Sequence[str]) -> Image:
    depth = max(legs.length(source, target) for target in targets)
    reached = {cell: steps for cell, steps in legs.distances[source].items() if steps <= depth}
    stops = set(legs.stops.values())
    tints = {
        cell: mix(REACHED, COLOURS["white"], 0.8 * steps / depth)
        for cell, steps in reached.items()
        if cell not in stops
    }
    lengths = ", ".join(f"{target} {legs.length(source, target)}" for target in targets)
    return painter.draw(f"Steps from {source}: {lengths}", tints=tints, numbers=reached)


def _draw_walk(painter: MazePainter, legs: Legs, order: str) -> Image:
    routes = [
        (
            path_to(legs.stops[b], legs.distances[a]),
            mix(COLOURS[MARK_COLOURS[b]], COLOURS["black"], 0.2),
        )
        for a, b in pairwise(order)
    ]
    return painter.draw(f"Order {'-'.join(order)}", routes=routes)
