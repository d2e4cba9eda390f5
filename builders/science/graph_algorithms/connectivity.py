"""Whether a graph is connected, by breadth-first search."""

from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing.colours import BLUE, YELLOW
from zebra_cot.builders.science.graph_algorithms.base import CROSSINGS, UnweightedTask
from zebra_cot.builders.science.graph_algorithms.graph import BFS, Graph
from zebra_cot.builders.science.graph_algorithms.layout import GraphBuilder, random_positions
from zebra_cot.builders.wording import listed, pick


@register_task
class Connectivity(UnweightedTask):
    """Decide whether a tangled graph is connected."""

    name = "graph_connectivity"
    answer_type = "text"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        is_connected, count = rng.random() < 0.5, self.node_count(rng, difficulty)
        total = count + rng.randint(0, 2)

        def attempt() -> State | None:
            # Two interleaved parts, and a last edge that either joins them or does not.
            builder = GraphBuilder(random_positions(rng, count), crossings=True)
            part = rng.sample(sorted(builder.positions), rng.randint(3, count // 2))
            pairs = builder.pairs(rng)
            within = [(a, b) for a, b in pairs if (a in part) == (b in part)]
            if builder.connect(within) != 2 or not builder.fill(within, total - 1):
                return None
            if difficulty != "easy" and len(BFS(builder.graph, "A").layers) < 4:
                return None
            last = [pair for pair in pairs if pair not in within] if is_connected else within
            if not builder.fill(last, total):
                return None
            is_deep = difficulty == "easy" or len(BFS(builder.graph, "A").layers) > 3
            return builder.graph.to_state() if is_deep else None

        return retry(attempt)

    def answer(self, state: State) -> str:
        graph = Graph.from_state(state)
        return "yes" if len(BFS(graph, "A").depth) == len(graph.nodes) else "no"

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph = Graph.from_state(state)
        search, painter = BFS(graph, "A"), graph.painter(style)
        steps = StepRecorder(rng)
        steps.say_one(
            "The graph is connected exactly if a search from one node reaches all the others.",
            "Lines that cross can look joined, so I follow the edges from node to node.",
            "If every node can be reached from A, any two are linked by way of A.",
        )
        steps.say(
            "I search outwards from A, with the newest nodes in yellow and older ones in blue."
        )
        for depth, layer in enumerate(search.layers[1:], 1):
            steps.say(f"{search.describe(depth)}.")
            reached = [node for node in graph.nodes if search.depth.get(node, depth + 1) <= depth]
            nodes = {node: YELLOW if node in layer else BLUE for node in reached}
            tree = {graph.edge(n, search.parent[n]): BLUE for n in reached if n != "A"}
            steps.show(painter.draw(f"Wave {depth}", nodes, tree))
            missing = [node for node in graph.nodes if node not in reached]
            steps.say(_progress(rng, len(reached), missing))
            if missing and depth < len(search.layers) - 1:
                steps.say(_dead_ends(search, depth))
        if missing:
            steps.say(
                f"Every edge at {listed(layer)} goes to a node that is already coloured, so the "
                f"search is over. No path leads from A to {missing[0]}: the graph is not connected."
            )
        question = pick(
            rng,
            "Is this undirected graph connected?",
            "Is there a path between every two nodes of this graph?",
            "Can every node of the graph be reached from every other along its edges?",
        )
        return steps.explanation(painter.draw(), f"{question} {CROSSINGS} Answer yes or no.")


def _progress(rng: Random, reached: int, missing: list[str]) -> str:
    if not missing:
        return f"All {reached} nodes are coloured, so each has a path to A: the graph is connected."
    return pick(
        rng,
        f"That makes {reached} nodes reached, with {listed(missing)} still to find.",
        f"The search has {reached} nodes, but not yet {listed(missing)}.",
    )


def _dead_ends(search: BFS, depth: int) -> str:
    idle = [node for node in search.layers[depth] if node not in search.parent.values()]
    return f"Nothing more is gained from {listed(idle, 'or')}." if idle else ""
