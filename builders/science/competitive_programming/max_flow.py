"""Maximum flow by shortest augmenting paths (Edmonds-Karp), with a minimum cut as proof."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing.colours import BLUE, RED, YELLOW
from zebra_cot.builders.science.competitive_programming.base import ContestTask, added
from zebra_cot.builders.science.graph_algorithms.base import WeightedTask
from zebra_cot.builders.science.graph_algorithms.graph import (
    BFS,
    NAMES,
    Edge,
    Graph,
    joined,
    path_to,
)
from zebra_cot.builders.science.graph_algorithms.layout import GraphBuilder, has_room_for_weights
from zebra_cot.builders.wording import listed

# The nodes between the source and the sink, column by column.
COLUMNS = {"easy": (2, 2), "medium": (3, 3), "hard": (3, 3, 3)}
MIN_PATHS = {"easy": 2, "medium": 3, "hard": 5}
STORIES = (
    ("Water runs from the spring S to the town T through one-way pipes", "litres a second"),
    ("Freight goes from the port S to the depot T along one-way tracks", "trains a day"),
    ("Data goes from the server S to the client T over one-way links", "gigabits a second"),
)


@dataclass(frozen=True)
class Push:
    """One augmentation: the residual capacities along `path` before it, and the flow after."""

    path: list[str]
    residuals: list[int]
    flow: dict[Edge, int]


def augment(graph: Graph) -> tuple[list[Push], list[str]]:
    """The pushes, and the nodes that the source can still reach after them."""
    flow = dict.fromkeys(graph.edges, 0)
    pushes: list[Push] = []
    # Each push adds at least one unit.
    for _ in range(sum(graph.weights.values()) + 1):
        search = BFS(graph, "S", lambda a, b: _residual(graph, flow, a, b))
        if "T" not in search.depth:
            break
        path = path_to("T", search.parent)
        residuals = [_residual(graph, flow, a, b) for a, b in pairwise(path)]
        for leg in pairwise(path):
            flow[graph.edge(*leg)] += min(residuals) if leg in flow else -min(residuals)
        pushes.append(Push(path, residuals, dict(flow)))
    return pushes, list(search.depth)


@register_task
class MaxFlow(ContestTask, WeightedTask):
    """Find the most that a network of one-way links can carry."""

    name = "max_flow"

    def sample_unweighted(self, rng: Random, difficulty: str) -> Graph:
        return retry(lambda: _sample_network(rng, COLUMNS[difficulty]))

    def add_weights(self, rng: Random, unweighted: Graph, difficulty: str) -> State | None:
        least = {edge: 4 if {"S", "T"} & set(edge) else 1 for edge in unweighted.edges}
        graph = replace(unweighted, weights={edge: rng.randint(least[edge], 9) for edge in least})
        pushes, _ = augment(graph)
        # Otherwise adding up the arrows at one end would give the answer.
        ends = [sum(w for edge, w in graph.weights.items() if end in edge) for end in "ST"]
        is_trivial = len(pushes) < MIN_PATHS[difficulty] or _total(pushes) in ends
        return None if is_trivial else graph.to_state()

    def identity(self, state: State) -> list[tuple[bool, int]]:
        """The capacities of the edges at S or T, and of the others. Swapping S and T keeps it."""
        return sorted((a == "S" or b == "T", capacity) for a, b, capacity in state["edges"])

    def answer(self, state: State) -> str:
        return str(_total(augment(Graph.from_state(state))[0]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph, (story, unit) = Graph.from_state(state), rng.choice(STORIES)
        (pushes, reached), painter = augment(graph), graph.painter(style)
        steps = StepRecorder(rng)
        steps.say_one(
            "This asks for a maximum flow. I keep pushing along a shortest path that has room.",
            "The bottleneck may lie anywhere, so I add flow path by path until none has room.",
        )
        steps.say("Each arrow is labelled flow/capacity.")
        for number, push in enumerate(pushes, 1):
            steps.say(_describe_push(graph, push))
            labels = {edge: f"{push.flow[edge]}/{graph.weights[edge]}" for edge in graph.edges}
            edges = {graph.edge(*leg): BLUE for leg in pairwise(push.path)}
            total = _total(pushes[:number])
            picture = painter.draw(f"Flow {total}", edges=edges, labels=labels)
            steps.show(picture, reveals=number == len(pushes))
            full = [joined(edge) for edge in edges if push.flow[edge] == graph.weights[edge]]
            filled = f", and {listed(full)} {'are' if full[1:] else 'is'} full" if full else ""
            steps.say(f"The flow is now {total}{filled}.")
        cut = [(a, b) for a, b in graph.edges if a in reached and b not in reached]
        steps.say("I see no other path with room. To be sure, I colour all that S can still reach.")
        nodes = dict.fromkeys(reached, YELLOW)
        steps.show(painter.draw("A minimum cut", nodes, dict.fromkeys(cut, RED), labels=labels))
        steps.say(
            f"Every route must leave the yellow nodes by {listed(map(joined, cut), 'or')}, in red, "
            f"with room for {added([graph.weights[edge] for edge in cut])} in all. "
            "The flow has reached that bound."
        )
        question = (
            f"{story}. The number beside each arrow is its capacity in {unit}. Whatever enters a "
            f"junction must leave it, by any of its arrows. At most how many {unit} can reach T?"
        )
        return steps.explanation(painter.draw(), question)


def _sample_network(rng: Random, sizes: tuple[int, ...]) -> Graph | None:
    names = iter(NAMES)
    columns = [["S"], *([next(names) for _ in range(size)] for size in sizes), ["T"]]
    positions = {
        name: (
            round(28 + 456 * x / (len(columns) - 1)),
            round(272 + 540 * ((y + 0.5) / len(column) - 0.5)) + rng.randint(-20, 20),
        )
        for x, column in enumerate(columns)
        for y, name in enumerate(column)
    }
    builder = GraphBuilder(dict(positions), crossings=False)
    pairs = [(a, b) for left, right in pairwise(columns) for a in left for b in right]
    pairs += [rng.choice([(a, b), (b, a)]) for column in columns for a, b in pairwise(column)]
    for a, b in rng.sample(pairs, len(pairs)):
        if (
            a == "S"
            or b == "T"
            or (abs(positions[a][1] - positions[b][1]) < 320 and rng.random() < 0.8)
        ):
            builder.add((a, b))
    tails, heads = map(set, zip(*builder.edges, strict=True))
    has_dead_end = len(tails & heads) < len(positions) - 2
    graph = replace(builder.graph, directed=True)
    return graph if not has_dead_end and has_room_for_weights(graph) else None


def _residual(graph: Graph, flow: dict[Edge, int], a: str, b: str) -> int:
    """The residual capacity from a to b. Against an arrow, it is the flow along it."""
    return graph.weights[a, b] - flow[a, b] if (a, b) in flow else flow[b, a]


def _total(pushes: list[Push]) -> int:
    return sum(min(push.residuals) for push in pushes)


def _describe_push(graph: Graph, push: Push) -> str:
    undone = [joined((b, a)) for a, b in pairwise(push.path) if (a, b) not in graph.weights]
    reroute = f" This takes flow back from {listed(undone)}, to reroute it." if undone else ""
    room = f"{joined(push.path)} has room for {listed(push.residuals)} on its legs"
    return f"{room}, so I push {min(push.residuals)}.{reroute}"
