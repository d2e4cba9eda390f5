"""The weight of a minimum spanning tree, by Kruskal's algorithm."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task
from zebra_cot.builders.drawing.colours import GREEN, RED
from zebra_cot.builders.science.graph_algorithms.base import WeightedTask
from zebra_cot.builders.science.graph_algorithms.graph import BFS, Edge, Graph, joined, path_to
from zebra_cot.builders.wording import counted, pick

MIN_SKIPPED = {"easy": 1, "medium": 1, "hard": 2}
EDGES_PER_PICTURE = 2


@dataclass(frozen=True)
class KruskalStep:
    """`detour` is the path that already joins a skipped edge's ends. A taken edge has none."""

    edge: Edge
    detour: list[str]


def kruskal(graph: Graph) -> list[KruskalStep]:
    forest = Graph(graph.positions, [])
    steps = []
    for edge in sorted(graph.edges, key=lambda edge: (graph.weights[edge], edge)):
        if len(forest.edges) == len(graph.positions) - 1:
            break
        parent = BFS(forest, edge[0]).parent
        steps.append(KruskalStep(edge, path_to(edge[1], parent) if edge[1] in parent else []))
        if edge[1] not in parent:
            forest.edges.append(edge)
    return steps


@register_task
class SpanningTree(WeightedTask):
    """Find the total weight of a minimum spanning tree."""

    name = "spanning_tree"
    answer_type = "integer"

    def add_weights(self, rng: Random, unweighted: Graph, difficulty: str) -> State | None:
        graph = replace(unweighted, weights={edge: rng.randint(1, 20) for edge in unweighted.edges})
        # Otherwise the lightest edges could be added up without a look at the graph.
        lightest = sorted(graph.weights.values())[: len(graph.positions) - 1]
        skipped = [step.edge for step in kruskal(graph) if step.detour]
        is_trivial = len(skipped) < MIN_SKIPPED[difficulty] or _tree_weights(graph) == lightest
        return None if is_trivial else graph.to_state()

    def identity(self, state: State) -> Any:
        """The tree's weights, which all minimum spanning trees of a graph share."""
        return [self.name, _tree_weights(Graph.from_state(state))]

    def answer(self, state: State) -> str:
        return str(sum(_tree_weights(Graph.from_state(state))))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph = Graph.from_state(state)
        painter, needed = graph.painter(style), len(graph.nodes) - 1
        steps = StepRecorder(rng)
        steps.say(f"A tree on {needed + 1} nodes has {needed} edges.")
        steps.say_one(
            "The lightest edge that joins two separate pieces is always safe to take, so I go "
            "through the edges from the lightest up.",
            "I use Kruskal's algorithm: lightest edges first, but never one that closes a "
            "cycle, since it would be a heaviest edge of that cycle.",
        )
        steps.say("Taken edges turn green and skipped ones red.")
        colours = {}
        taken: list[Edge] = []
        for step in kruskal(graph):
            name = f"{joined(step.edge)} ({graph.weights[step.edge]})"
            colours[step.edge] = RED if step.detour else GREEN
            if step.detour:
                steps.say(f"I skip {name}, as {joined(step.detour)} links its ends already.")
                continue
            gain = _describe_gain(step.edge, taken)
            taking = f"I take {name}, which {gain}."
            steps.say_one(taking, f"Then {name} {gain}." if taken else taking)
            taken.append(step.edge)
            if len(taken) % EDGES_PER_PICTURE == 0 or len(taken) == needed:
                nodes = {node: GREEN for edge in taken for node in edge}
                steps.show(painter.draw(f"{len(taken)} of {needed} edges", nodes, colours))
                total = sum(graph.weights[edge] for edge in taken)
                if len(taken) < needed:
                    left = counted(needed - len(taken), "edge")
                    steps.say(f"The green edges weigh {total} so far, with {left} to go.")
        terms = " + ".join(str(graph.weights[edge]) for edge in taken)
        steps.say(f"The green edges now link all the nodes, and weigh {terms} = {total}.")
        question = pick(
            rng,
            "What is the total weight of a minimum spanning tree of this graph?",
            "Choose edges that link all the nodes most cheaply. What is their total weight?",
            "Find the least total weight of a set of edges that keeps the graph connected.",
        )
        return steps.explanation(painter.draw(), f"{question} Each weight stands beside its edge.")


def _tree_weights(graph: Graph) -> list[int]:
    return [graph.weights[step.edge] for step in kruskal(graph) if not step.detour]


def _describe_gain(edge: Edge, taken: list[Edge]) -> str:
    new = [node for node in edge if not any(node in other for other in taken)]
    if len(new) == 1:
        return f"brings in {new[0]}"
    return "starts a new piece" if new else "joins two separate pieces"
