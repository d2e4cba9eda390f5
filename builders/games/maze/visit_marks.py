"""The shortest walk through all marks (an open TSP): BFS each distance, then compare the orders."""

from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.games.maze.base import MazeTask, mark_names, moving_rules
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.flood import Flood, Wave, spread_to
from zebra_cot.builders.games.maze.layouts import FloodParameters, side_of
from zebra_cot.builders.games.maze.picture import MARK_COLOURS, MazePainter, size_for_numbers
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.wording import listed, pick, sentences

# The fraction of problems where nearest-first is not optimal. Unforced, it nearly always is.
GREEDY_FAILURE_RATE = 0.6


@dataclass(frozen=True)
class VisitParameters(FloodParameters):
    """Any two stops, the start among them, are `leg` steps apart."""

    leg: Range
    marks: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_distances("leg", self.leg, 2, self.longest_path)
        apart = min(self.side**2 // 9, self.longest_path // 2)
        require(
            self.leg.high >= self.leg.low + 4 and self.leg.low <= apart,
            "leg must span at least 5 lengths, as in 4-8, and start at no more than "
            f"{apart} in this maze. Change it, or raise side.",
        )
        # The trace adds up every order.
        require(2 <= self.marks <= len(MARK_COLOURS), "marks must be from 2 to 4.")


class Legs:
    """Shortest paths between the start, S, and the marks. An order is a string such as "SBA"."""

    def __init__(self, maze: Maze) -> None:
        self.stops = {"S": maze.origin, **maze.marks}
        self.marks = "".join(maze.marks)
        self.floods = {name: Flood(maze, name) for name in self.stops}

    def length(self, a: str, b: str) -> int:
        return self.floods[a].distance[self.stops[b]]

    def total(self, order: str) -> int:
        return sum(self.length(a, b) for a, b in pairwise(order))

    def orders(self) -> list[str]:
        return ["S" + "".join(order) for order in permutations(self.marks)]

    def least(self) -> int:
        return min(map(self.total, self.orders()))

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

    def parameters(self, level: int) -> VisitParameters:
        return VisitParameters(
            side=side_of(level),
            walls=by_level(level, 28, 33, 33),
            corridors=level > 0,
            stride=by_level(level, 4, 4, 5),
            leg=Range(by_level(level, 2, 3, 5, step=3), by_level(level, 8, 12, 20, step=5)),
            marks=by_level(level, 2, 3, 3),
        )

    def min_image_size(self, parameters: VisitParameters) -> int:
        return size_for_numbers(parameters.side, parameters.leg.high)

    def sample(self, rng: Random, parameters: VisitParameters, split: str) -> State:
        # With two marks the nearer one is always the better first stop.
        greedy_fails = parameters.marks > 2 and rng.random() < GREEDY_FAILURE_RATE

        def attempt() -> State | None:
            maze = parameters.layout(rng).with_random_start(rng)
            for flood in self.floods_to_try(rng, maze, sum(parameters.leg) // 2, split):
                if marked := _with_marks(rng, flood, parameters):
                    legs = Legs(marked)
                    if (legs.total(legs.greedy()) > legs.least()) == greedy_fails:
                        return {**marked.to_state(), "stride": parameters.stride}
            return None

        return retry(attempt)

    def answer(self, state: State) -> str:
        return str(Legs(Maze.from_state(state)).least())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        legs, painter = Legs(maze), MazePainter(maze, style)
        steps = StepRecorder(rng, _plan(rng))
        for wave in waves_between_stops(state):
            source = wave.flood.source
            distances = {mark: legs.length(source, mark) for mark in _after(legs, source)}
            if not wave.after:
                steps.say(_new_flood(rng, source, list(distances)))
            steps.say(spread_to(rng, wave.after + state["stride"], may_stop=True))
            steps.show(wave.draw(painter), wave)
            for mark, steps_away in distances.items():
                if wave.after < steps_away <= wave.depth:
                    steps.say(_met(rng, source, mark, steps_away))
            missing = [mark for mark, n in distances.items() if n > wave.depth]
            steps.say(f"The flood has yet to reach {listed(missing)}." if missing else "")
        orders = "; ".join(map(legs.added_up, legs.orders()))
        steps.say(f"Now all legs are known, and I add them up in every order: {orders}.")
        steps.say(f"The least of these is {legs.least()}.")

        question = pick(
            rng,
            f"What is the fewest number of steps in which you can visit {mark_names(maze, style)} "
            "from the green start?",
            f"From the green start, S, you must visit {mark_names(maze, style)}. How many steps "
            "has the shortest such walk?",
        )
        rules = "Any order will do, cells may be crossed again, and you need not return."
        text = sentences(question, rules, moving_rules(rng))
        return steps.explanation(painter.draw(), text)


def _with_marks(rng: Random, flood: Flood, parameters: VisitParameters) -> Maze | None:
    """Each mark goes on a cell that is a leg away from every stop so far."""
    maze, (low, high) = flood.maze, parameters.leg
    cells = sorted(flood.distance)
    for name in list(MARK_COLOURS)[: parameters.marks]:
        if not (cells := [cell for cell in cells if low <= flood.distance[cell] <= high]):
            return None
        maze = replace(maze, marks={**maze.marks, name: rng.choice(cells)})
        flood = Flood(maze, name)
    return maze


def _after(legs: Legs, stop: str) -> str:
    """Distances are symmetric, so a stop's flood need reach only the later marks."""
    return f"S{legs.marks}".partition(stop)[2]


def waves_between_stops(state: State) -> list[Wave]:
    """A flood from each stop but the last, as far as the marks after it."""
    legs = Legs(Maze.from_state(state))
    return [
        replace(wave, names_source=True)
        for stop, flood in legs.floods.items()
        if (later := _after(legs, stop))
        for wave in flood.waves(state["stride"], max(legs.length(stop, x) for x in later))
    ]


def _plan(rng: Random) -> str:
    return pick(
        rng,
        "The best walk is a chain of shortest paths, so I need the distances between the start, "
        "S, and all the marks.",
        "Two things decide this: how far apart the stops are, and their order. I call the start "
        "S and get the distances first.",
    )


def _met(rng: Random, source: str, mark: str, distance: int) -> str:
    """A mark hides its own cell's number, so the distance is read from the cell before it."""
    lead = pick(rng, f"{mark} is entered from", f"The flood gets to {mark} from")
    return f"{lead} distance {distance - 1}, so {source}-{mark} is {distance}."


def _new_flood(rng: Random, source: str, marks: list[str]) -> str:
    return pick(
        rng,
        f"I flood from {source}, and will stop as soon as I have met {listed(marks)}.",
        f"I measure outwards from {source}, only as far as {listed(marks)}.",
    )
