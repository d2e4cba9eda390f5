"""Whether two colours are enough, by colouring in waves until an odd cycle turns up."""

from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.science.graph_algorithms.base import CROSSINGS, UnweightedTask, discoveries
from zebra_cot.builders.science.graph_algorithms.graph import (
    BLUE,
    ORANGE,
    RED,
    Edge,
    Graph,
    Waves,
    joined,
    path_to,
)
from zebra_cot.builders.science.graph_algorithms.layout import Sketch, scattered
from zebra_cot.builders.science.storyboard import Storyboard
from zebra_cot.builders.wording import listed, pick

SIDES, SIDE_NAMES = (BLUE, ORANGE), ("blue", "orange")


@register_task
class Bipartiteness(UnweightedTask):
    """Decide whether a graph is bipartite."""

    name = "bipartiteness"
    answer_type = "text"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        is_bipartite, count = rng.random() < 0.5, self.node_count(rng, difficulty)
        total, far = count + rng.randint(0, count // 4), 2 if difficulty == "easy" else 3

        def attempt() -> State | None:
            sketch = Sketch(scattered(rng, count), crossings=True)
            pairs = sketch.pairs(rng)
            if sketch.span(pairs) != 1:
                return None
            depth = Waves(sketch.graph, "A").depth
            level = [(a, b) for a, b in pairs if depth[a] == depth[b] >= far]
            across = [(a, b) for a, b in pairs if abs(depth[a] - depth[b]) == 1]
            if not level or not sketch.fill(across, total - 1):
                return None
            # A triangle would be seen at a glance. Both answers need both kinds of last edge to
            # be possible, so that nothing else about the graph tells them apart.
            near = {node: set(sketch.graph.neighbours(node)) for node in sketch.places}
            odd = next((e for e in level if not near[e[0]] & near[e[1]] and sketch.fits(e)), None)
            even = next(filter(sketch.fits, across), None)
            if odd is None or even is None:
                return None
            sketch.add(even if is_bipartite else odd)
            return sketch.graph.to_state()

        return retry(attempt)

    def answer(self, state: State) -> str:
        graph = Graph.from_state(state)
        return "no" if _clash(graph, Waves(graph, "A")) else "yes"

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        graph = Graph.from_state(state)
        waves, painter = Waves(graph, "A"), graph.painter(style)
        clash = _clash(graph, waves)
        last = waves.depth[clash[0]] if clash else len(waves.layers) - 1
        board = Storyboard(
            pick(
                rng,
                "Once one node has a colour, its neighbours' colours are forced, and so on.",
                "I try to colour the nodes so that every edge joins blue to orange.",
                "The two sides can be swapped, so the first node's colour is a free choice.",
            ),
            "I make A blue.",
        )
        for depth, layer in enumerate(waves.layers[1 : last + 1], 1):
            colour = SIDE_NAMES[depth % 2]
            board.say(f"{discoveries(waves, depth)}. So {listed(layer)} must be {colour}.")
            nodes = {node: SIDES[d % 2] for node, d in waves.depth.items() if d <= depth}
            board.show(painter.draw(f"Wave {depth}", nodes), reveals=depth == last)
            if depth < last:
                board.say(
                    pick(
                        rng,
                        f"No edge joins two {colour} nodes so far.",
                        f"No two {colour} nodes are neighbours, so I go on.",
                    )
                )
        if clash:
            cycle = _odd_cycle(clash, waves)
            board.say(
                f"But {listed(clash)} are both {colour}, and an edge joins them. "
                "I trace both back to see what forced this."
            )
            edges = {graph.edge(a, b): RED for a, b in pairwise(cycle)}
            board.show(painter.draw("An odd cycle", nodes, edges))
            board.say(
                f"The red cycle {joined(cycle)} has {len(edges)} edges. Two colours cannot "
                "alternate around an odd cycle, so the graph is not bipartite."
            )
        else:
            blue, orange = (listed(n for n in graph.nodes if nodes[n] == side) for side in SIDES)
            board.say(
                f"Every node has a colour, and all {len(graph.edges)} edges join blue to orange. "
                f"The graph is bipartite, with {blue} on one side and {orange} on the other."
            )
        question = pick(
            rng,
            "Is this graph bipartite?",
            "Can the nodes be split into two groups so that no edge lies within a group?",
            "Can the nodes be given two colours so that every edge joins different colours?",
        )
        return board.explanation(painter.draw(), f"{question} {CROSSINGS} Answer yes or no.")


def _clash(graph: Graph, waves: Waves) -> Edge | None:
    """The first edge that the search finds between two nodes of one colour."""
    level = [(a, b) for a, b in graph.edges if waves.depth[a] == waves.depth[b]]
    return min(level, key=lambda edge: waves.depth[edge[0]], default=None)


def _odd_cycle(clash: Edge, waves: Waves) -> list[str]:
    first, second = (path_to(node, waves.parent) for node in clash)
    fork = sum(a == b for a, b in zip(first, second, strict=True)) - 1
    return [*first[fork:], *reversed(second[fork:])]
