"""Shortest augmenting paths (Edmonds-Karp), with a state for each picture."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from PIL.Image import Image

from zebra_cot.builders.drawing.colours import BLUE, ORANGE, RED, YELLOW
from zebra_cot.builders.drawing.graphs import GraphPainter
from zebra_cot.builders.science.graph_algorithms.graph import (
    BFS,
    Edge,
    Graph,
    joined,
    path_to,
    turn,
)
from zebra_cot.builders.task import StepState
from zebra_cot.builders.wording import listed


@dataclass(frozen=True)
class Flow(StepState):
    """The flow on each arrow after a push along `pushed`, and the search for the next path."""

    graph: Graph
    flow: dict[Edge, int]
    pushed: list[Edge]

    def room(self, a: str, b: str) -> int:
        """The residual capacity from a to b. Against an arrow, it is the flow along it."""
        return (
            self.graph.weights[a, b] - self.flow[a, b] if (a, b) in self.flow else self.flow[b, a]
        )

    @cached_property
    def search(self) -> BFS:
        return BFS(self.graph, "S", self.room)

    @cached_property
    def path(self) -> list[str]:
        return path_to("T", self.search.parent) if "T" in self.search.depth else []

    @property
    def backward(self) -> list[Edge]:
        """The arrows that the path, or with no path the whole search, goes against."""
        legs = pairwise(self.path) if self.path else ((a, b) for b, a in self.search.parent.items())
        return [(b, a) for a, b in legs if (a, b) not in self.flow]

    @property
    def cut(self) -> list[Edge]:
        return [
            (a, b) for a, b in self.flow if a in self.search.depth and b not in self.search.depth
        ]

    @property
    def total(self) -> int:
        return sum(amount for (a, _), amount in self.flow.items() if a == "S")

    @property
    def labels(self) -> dict[Edge, str]:
        return {edge: f"{amount}/{self.graph.weights[edge]}" for edge, amount in self.flow.items()}

    def push(self) -> "Flow":
        flow, legs = dict(self.flow), list(pairwise(self.path))
        amount = min(self.room(*leg) for leg in legs)
        for leg in legs:
            flow[self.graph.edge(*leg)] += amount if leg in flow else -amount
        return Flow(self.graph, flow, [self.graph.edge(*leg) for leg in legs])

    def draw(self, painter: GraphPainter) -> Image:
        if self.path:
            nodes, edges = {}, {self.graph.edge(*leg): BLUE for leg in pairwise(self.path)}
        else:
            nodes, edges = dict.fromkeys(self.search.depth, YELLOW), dict.fromkeys(self.cut, RED)
        edges |= dict.fromkeys(self.backward, ORANGE)
        return painter.draw(nodes=nodes, edges=edges, labels=self.labels)

    def words(self) -> str:
        changed = [f"{joined(edge)} reads {self.labels[edge]}" for edge in self.pushed]
        labels = f"Now {listed(changed)}." if changed else "Every flow is 0."
        back = listed(map(joined, self.backward)) if self.backward else ""
        if self.path:
            against = f", going against {back} in orange" if back else ""
            return f"{labels} The marked path is {joined(self.path)}{against}."
        against = f", with a step against {back} in orange" if back else ""
        reached, cut = turn(sorted(self.search.depth), "yellow"), [*map(joined, self.cut)]
        return f"{labels} No path is marked. {reached}{against}, and {turn(cut, 'red')}."

    def answer(self) -> str | None:
        return None if self.path else str(self.total)


def augment(graph: Graph) -> list[Flow]:
    """From no flow to a maximum one. Each push adds at least one unit, so this ends."""
    flows = [Flow(graph, dict.fromkeys(graph.edges, 0), [])]
    while flows[-1].path:
        flows.append(flows[-1].push())
    return flows
