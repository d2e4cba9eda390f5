"""Whether a graph is bipartite, by two-colouring its BFS layers until an odd cycle turns up."""

from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing.colours import BLUE, ORANGE, RED
from zebra_cot.builders.science.graph_algorithms.base import CROSSINGS, UnweightedTask
from zebra_cot.builders.science.graph_algorithms.graph import BFS, Edge, Graph, joined, path_to
from zebra_cot.builders.science.graph_algorithms.layout import GraphBuilder, random_positions
from zebra_cot.builders.wording import listed, pick

SIDES, SIDE_NAMES = (BLUE, ORANGE), ("blue", "orange")


@register_task
class Bipartiteness(UnweightedTask):
    """Decide whether a graph is bipartite."""

    name = "bipartiteness"
    answer_type = "text"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        is_bipartite, count = rng.random() < 0.5, self.node_count(rng, difficulty)
        total, min_depth = count + rng.randint(0, count // 4), 2 if difficulty == "easy" else 3

        def attempt() -> State | None:
            builder = GraphBuilder(random_positions(rng, count), crossings=True)
            pairs = builder.pairs(rng)
            if builder.connect(pairs) != 1:
                return None
            depth = BFS(builder.graph, "A").depth
            in_layer = [(a, b) for a, b in pairs if depth[a] == depth[b] >= min_depth]
            across = [(a, b) for a, b in pairs if abs(depth[a] - depth[b]) == 1]
            if not in_layer or not builder.fill(across, total - 1):
                return None
            # A triangle would be seen at a glance. Both answers need both kinds of last edge to
            # be possible, so that nothing else about the graph tells them apart.
            near = {node: set(builder.graph.neighbours(node)) for node in builder.positions}
            odd = next(
                (e for e in in_layer if not near[e[0]] & near[e[1]] and builder.fits(e)), None
            )
            even = next(filter(builder.fits, across), None)
            if odd is None or even is None:
                return None
            builder.add(even if is_bipartite else odd)
            return builder.graph.to_state()

        return retry(attempt)

    def answer(self, state: State) -> str:
        graph = Graph.from_state(state)
        return "no" if _conflicting_edge(graph, BFS(graph, "A")) else "yes"

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph = Graph.from_state(state)
        search, painter = BFS(graph, "A"), graph.painter(style)
        conflict = _conflicting_edge(graph, search)
        last = search.depth[conflict[0]] if conflict else len(search.layers) - 1
        steps = StepRecorder(rng)
        steps.say_one(
            "Once one node has a colour, its neighbours' colours are forced, and so on.",
            "I try to colour the nodes so that every edge joins blue to orange.",
            "The two sides can be swapped, so the first node's colour is a free choice.",
        )
        steps.say("I make A blue.")
        for depth, layer in enumerate(search.layers[1 : last + 1], 1):
            colour = SIDE_NAMES[depth % 2]
            steps.say(f"{search.describe(depth)}. So {listed(layer)} must be {colour}.")
            nodes = {node: SIDES[d % 2] for node, d in search.depth.items() if d <= depth}
            steps.show(painter.draw(f"Wave {depth}", nodes), reveals=depth == last)
            if depth < last:
                steps.say_one(
                    f"No edge joins two {colour} nodes so far.",
                    f"No two {colour} nodes are neighbours, so I go on.",
                )
        if conflict:
            cycle = _odd_cycle(conflict, search)
            steps.say(
                f"But {listed(conflict)} are both {colour}, and an edge joins them. "
                "I trace both back to see what forced this."
            )
            edges = {graph.edge(a, b): RED for a, b in pairwise(cycle)}
            steps.show(painter.draw("An odd cycle", nodes, edges))
            steps.say(
                f"The red cycle {joined(cycle)} has {len(edges)} edges. Two colours cannot "
                "alternate around an odd cycle, so the graph is not bipartite."
            )
        else:
            blue, orange = (listed(n for n in graph.nodes if nodes[n] == side) for side in SIDES)
            steps.say(
                f"Every node has a colour, and all {len(graph.edges)} edges join blue to orange. "
                f"The graph is bipartite, with {blue} on one side and {orange} on the other."
            )
        question = pick(
            rng,
            "Is this graph bipartite?",
            "Can the nodes be split into two groups so that no edge lies within a group?",
            "Can the nodes be given two colours so that every edge joins different colours?",
        )
        return steps.explanation(painter.draw(), f"{question} {CROSSINGS} Answer yes or no.")


def _conflicting_edge(graph: Graph, search: BFS) -> Edge | None:
    """The first edge that the search finds between two nodes of one colour."""
    in_layer = [(a, b) for a, b in graph.edges if search.depth[a] == search.depth[b]]
    return min(in_layer, key=lambda edge: search.depth[edge[0]], default=None)


def _odd_cycle(conflict: Edge, search: BFS) -> list[str]:
    first, second = (path_to(node, search.parent) for node in conflict)
    fork = sum(a == b for a, b in zip(first, second, strict=True)) - 1
    return [*first[fork:], *reversed(second[fork:])]
