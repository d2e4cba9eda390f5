"""A shortest path in a weighted graph, by Dijkstra's algorithm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing.colours import BLUE, GREEN, YELLOW
from zebra_cot.builders.science.graph_algorithms.base import WeightedTask
from zebra_cot.builders.science.graph_algorithms.graph import BFS, Graph, joined, nodes_in, path_to
from zebra_cot.builders.wording import listed, pick

MIN_EDGES = {"easy": 2, "medium": 3, "hard": 4}


@dataclass(frozen=True)
class DijkstraStep:
    """What is known once `node` is settled and its edges are relaxed."""

    node: str
    distance: dict[str, int]
    parent: dict[str, str]


def dijkstra(graph: Graph, start: str, goal: str) -> list[DijkstraStep]:
    """The last round settles the goal."""
    distance, settled = {start: 0}, set[str]()
    parent: dict[str, str] = {}
    rounds = []
    while goal not in settled:
        node = min(distance.keys() - settled, key=lambda n: (distance[n], n != goal, n))
        settled.add(node)
        for other in graph.neighbours(node):
            through = distance[node] + graph.weights[graph.edge(node, other)]
            if other not in distance or through < distance[other]:
                distance[other], parent[other] = through, node
        rounds.append(DijkstraStep(node, dict(distance), dict(parent)))
    return rounds


def path_lengths(graph: Graph, start: str, goal: str) -> list[int]:
    """The total weight of each simple path."""

    def extend(path: list[str], length: int) -> Iterator[int]:
        if path[-1] == goal:
            yield length
            return
        for node in graph.neighbours(path[-1]):
            if node not in path:
                yield from extend([*path, node], length + graph.weights[graph.edge(path[-1], node)])

    return list(extend([start], 0))


@register_task
class LightestPath(WeightedTask):
    """Find a path of least total weight between two nodes."""

    name = "lightest_path"
    answer_type = "list"

    def add_weights(self, rng: Random, unweighted: Graph, difficulty: str) -> State | None:
        graph = replace(unweighted, weights={edge: rng.randint(1, 12) for edge in unweighted.edges})
        start, goal = rng.sample(graph.nodes, 2)
        length = len(path_to(goal, dijkstra(graph, start, goal)[-1].parent)) - 1
        # Above easy, the path with the fewest edges must not be the answer.
        is_trivial = difficulty != "easy" and length == BFS(graph, start).depth[goal]
        if length < MIN_EDGES[difficulty] or is_trivial:
            return None
        return graph.to_state() | {"start": start, "goal": goal}

    def identity(self, state: State) -> list[int]:
        """The weights along a lightest path, in either direction. Other edges are ignored."""
        graph = Graph.from_state(state)
        left = dijkstra(graph, state["goal"], state["start"])[-1].distance

        def extend(node: str) -> list[list[int]]:
            steps = {n: graph.weights[graph.edge(node, n)] for n in graph.neighbours(node)}
            return [
                [weight, *rest]
                for other, weight in steps.items()
                if left.get(other) == left[node] - weight
                for rest in extend(other)
            ] or [[]]

        return min(min(weights, weights[::-1]) for weights in extend(state["start"]))

    def answer(self, state: State) -> str:
        last = dijkstra(Graph.from_state(state), state["start"], state["goal"])[-1]
        return ", ".join(path_to(last.node, last.parent))

    def accepts(self, state: State, answer: str) -> bool:
        graph, path = Graph.from_state(state), nodes_in(answer)
        edges = [graph.edge(a, b) for a, b in pairwise(path)]
        least = dijkstra(graph, state["start"], state["goal"])[-1].distance[state["goal"]]
        return (
            path[:1] + path[-1:] == [state["start"], state["goal"]]
            and all(edge in graph.weights for edge in edges)
            and sum(graph.weights[edge] for edge in edges) == least
        )

    def count_answers(self, state: State) -> tuple[int, int]:
        lengths = path_lengths(Graph.from_state(state), state["start"], state["goal"])
        return lengths.count(min(lengths)), len(lengths)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph, start, goal = Graph.from_state(state), state["start"], state["goal"]
        *rounds, last = dijkstra(graph, start, goal)
        painter, least = graph.painter(style), last.distance[goal]
        steps = StepRecorder(rng)
        steps.say_one(
            "No weight is negative, so Dijkstra's algorithm applies.",
            "The path with the fewest edges need not be the lightest, so I run Dijkstra.",
        )
        steps.say(
            "The nearest open node cannot be reached more cheaply, so it can be settled. I draw "
            "settled nodes blue and open ones yellow, each with its best distance so far."
        )
        settled: list[str] = []
        known = {start: 0}
        for step in rounds:
            steps.say(
                _describe_choice(rng, step.node, known) if settled else f"I start at {start}, at 0."
            )
            settled.append(step.node)
            steps.say(_describe_relaxation(graph, step.node, known, settled))
            known = step.distance
            nodes = {node: BLUE if node in settled else YELLOW for node in known}
            tree = {graph.edge(*pair): BLUE for pair in step.parent.items()}
            picture = painter.draw(f"Settle {step.node}", nodes, tree, known)
            steps.show(picture, reveals=known.get(goal) == least)
            waiting = [f"{node} at {known[node]}" for node in sorted(known) if node not in settled]
            steps.say(f"That leaves {listed(waiting)} open.")
        steps.say(
            f"No open node is nearer than the goal {goal}, so its {least} is final. "
            "I follow the blue edges back from it."
        )
        path = path_to(goal, last.parent)
        edges = [graph.edge(a, b) for a, b in pairwise(path)]
        nodes, route = dict.fromkeys(path, GREEN), dict.fromkeys(edges, GREEN)
        steps.show(painter.draw(f"Total weight {least}", nodes, route, known))
        terms = " + ".join(str(graph.weights[edge]) for edge in edges)
        steps.say(f"The green path {joined(path)} weighs {terms} = {least}, as it should.")
        question = pick(
            rng,
            f"Find a path of least total weight from {start} to {goal}.",
            f"Which route from {start} to {goal} has the smallest sum of weights?",
            f"Give a shortest path from {start} to {goal}, taking the weights as lengths.",
        )
        form = "Each weight stands beside its edge. List the path's nodes in order, with both ends."
        return steps.explanation(painter.draw(), f"{question} {form}")


def _describe_choice(rng: Random, node: str, known: dict[str, int]) -> str:
    return pick(
        rng,
        f"No other is nearer than {node}, so I settle it at {known[node]}.",
        f"The least distance is {known[node]}, so I settle {node}.",
    )


def _describe_relaxation(graph: Graph, node: str, known: dict[str, int], settled: list[str]) -> str:
    updates = []
    for other in graph.neighbours(node):
        if other not in settled:
            weight = graph.weights[graph.edge(node, other)]
            through = known[node] + weight
            update = f"{other} costs {known[node]} + {weight} = {through}"
            if other in known:
                verdict = "better" if through < known[other] else "no better"
                update += f" ({verdict} than {known[other]})"
            updates.append(update)
    if not updates:
        return "All its neighbours are settled already."
    return f"By way of {node}, {listed(updates)}."
