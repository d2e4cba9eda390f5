"""An order in which every arrow points forward, by Kahn's algorithm."""

from collections import Counter
from math import factorial
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing.colours import YELLOW
from zebra_cot.builders.science.graph_algorithms.base import CROSSINGS, GraphTask
from zebra_cot.builders.science.graph_algorithms.graph import Graph, nodes_in, weisfeiler_leman
from zebra_cot.builders.science.graph_algorithms.layout import random_connected
from zebra_cot.builders.wording import listed, pick

MIN_ROUNDS = {"easy": 3, "medium": 5, "hard": 6}


def in_degrees(graph: Graph, done: list[str]) -> dict[str, int]:
    """Each node's in-degree, after removing the nodes in `done`."""
    heads = [b for a, b in graph.edges if a not in done]
    return {node: heads.count(node) for node in graph.nodes if node not in done}


def kahn(graph: Graph) -> list[list[str]]:
    """The nodes whose in-degree reaches 0, round by round."""
    rounds: list[list[str]] = []
    done: list[str] = []
    while free := [node for node, count in in_degrees(graph, done).items() if not count]:
        rounds.append(free)
        done += free
    return rounds


def count_topological_orders(graph: Graph) -> int:
    """By dynamic programming over the sets of nodes that can form a prefix of an order."""
    parents = {node: {a for a, b in graph.edges if b == node} for node in graph.nodes}
    ways = Counter([frozenset[str]()])
    for _ in graph.nodes:
        shorter, ways = ways, Counter()
        for done, count in shorter.items():
            for node in parents.keys() - done:
                if parents[node] <= done:
                    ways[done | {node}] += count
    return ways.total()


@register_task
class TopologicalOrder(GraphTask):
    """Put the nodes of a directed graph in an order that every arrow follows."""

    name = "topological_order"
    answer_type = "list"
    node_counts: ClassVar = {"easy": (8, 9), "medium": (10, 11), "hard": (12, 13)}

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count = self.node_count(rng, difficulty)

        def attempt() -> State | None:
            builder = random_connected(rng, count, count * 3 // 2 - 1, crossings=True)
            if builder is None:
                return None
            rank = rng.sample(sorted(builder.positions), count).index
            edges = [(a, b) if rank(a) < rank(b) else (b, a) for a, b in builder.edges]
            graph = Graph(builder.positions, edges, directed=True)
            return graph.to_state() if len(kahn(graph)) >= MIN_ROUNDS[difficulty] else None

        return retry(attempt)

    def identity(self, state: State) -> Any:
        """The transitive reduction up to isomorphism and reversal of all arrows."""
        graph = Graph.from_state(state)
        implied: dict[str, set[str]] = {}
        for node in (node for free in kahn(graph) for node in free):
            implied[node] = set()
            for parent in (a for a, b in graph.edges if b == node):
                implied[node] |= implied[parent] | {a for a, b in graph.edges if b == parent}
        needed = [(a, b) for a, b in graph.edges if a not in implied[b]]
        return min(weisfeiler_leman(needed), weisfeiler_leman([(b, a) for a, b in needed]))

    def answer(self, state: State) -> str:
        return ", ".join(node for free in kahn(Graph.from_state(state)) for node in free)

    def accepts(self, state: State, answer: str) -> bool:
        graph, order = Graph.from_state(state), nodes_in(answer)
        return sorted(order) == graph.nodes and all(
            order.index(a) < order.index(b) for a, b in graph.edges
        )

    def count_answers(self, state: State) -> tuple[int, int]:
        graph = Graph.from_state(state)
        return count_topological_orders(graph), factorial(len(graph.nodes))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph = Graph.from_state(state)
        painter, rounds = graph.painter(style), kahn(graph)
        steps = StepRecorder(rng)
        steps.say_one(
            "A node can come next only when no remaining node points to it.",
            "Each node has to wait for all the nodes that point to it.",
        )
        steps.say(
            "I write in each node how many arrows come in, and colour those with none yellow."
        )
        done: list[str] = []
        for number, free in enumerate(rounds, 1):
            nodes = dict.fromkeys(done, style.theme.faded) | dict.fromkeys(free, YELLOW)
            edges = {edge: style.theme.faded for edge in graph.edges if edge[0] in done}
            caption = f"Order: {' '.join(done)}" if done else "Incoming arrows"
            picture = painter.draw(caption, nodes, edges, in_degrees(graph, done))
            # With one round to go, the nodes that are left can only come last.
            steps.show(picture, reveals=number >= len(rounds) - 1)
            steps.say(_describe_placing(rng, free, "next" if done else "first"))
            done += free
            if number < len(rounds):
                steps.say(_describe_removal(graph, free, done))
        steps.say(f"Each node was placed after all that point to it: {', '.join(done)}.")
        question = pick(
            rng,
            "Give a topological order of this directed graph.",
            "Each arrow leads from a job to one that must come later. Order the jobs.",
            "Order the nodes so that every arrow points from an earlier node to a later one.",
        )
        form = "List all the nodes, first to last. Any valid order counts."
        return steps.explanation(painter.draw(), f"{question} {CROSSINGS} {form}")


def _describe_placing(rng: Random, free: list[str], when: str) -> str:
    if len(free) == 1:
        return f"Only {free[0]} is at 0, so it comes {when}."
    reason = pick(rng, "in any order", "as none waits for another")
    return f"{listed(free)} are at 0 and can come {when}, {reason}."


def _describe_removal(graph: Graph, free: list[str], done: list[str]) -> str:
    counts = in_degrees(graph, done)
    drops = [f"{n} to {counts[n]}" for n in counts if any((a, n) in graph.edges for a in free)]
    return f"Removing {'its' if len(free) == 1 else 'their'} arrows lowers {listed(drops)}."
