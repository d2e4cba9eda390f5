"""A graph with node positions, and the algorithms that several tasks share."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from zebra_cot.builders.drawing import Point, Style
from zebra_cot.builders.drawing.graphs import NODE_RADIUS, GraphPainter
from zebra_cot.builders.drawing.plane import unit
from zebra_cot.builders.task import State
from zebra_cot.builders.wording import listed

Edge = tuple[str, str]
# Without I and O, which a reply would use as words.
NAMES = "ABCDEFGHJKLMNPQR"
REFINEMENT_ROUNDS = 3


@dataclass(frozen=True)
class Graph:
    positions: dict[str, Point]
    edges: list[Edge]
    weights: dict[Edge, int] = field(default_factory=dict)
    directed: bool = False

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            {name: (x, y) for name, (x, y) in state["nodes"].items()},
            [(edge[0], edge[1]) for edge in state["edges"]],
            {(edge[0], edge[1]): edge[2] for edge in state["edges"] if edge[2:]},
            state["directed"],
        )

    def to_state(self) -> State:
        return {
            "nodes": {name: list(self.positions[name]) for name in self.nodes},
            "edges": [
                [*edge, self.weights[edge]] if self.weights else [*edge]
                for edge in sorted(self.edges)
            ],
            "directed": self.directed,
        }

    @property
    def nodes(self) -> list[str]:
        return sorted(self.positions)

    def neighbours(self, node: str) -> list[str]:
        """Sorted, and ignoring the edges' directions."""
        return sorted(b if a == node else a for a, b in self.edges if node in (a, b))

    def edge(self, a: str, b: str) -> Edge:
        """The edge between two nodes, in the direction in which `edges` has it."""
        return (a, b) if (a, b) in self.edges else (b, a)

    def painter(self, style: Style) -> GraphPainter:
        at = {name: complex(*point) for name, point in self.positions.items()}
        inset = NODE_RADIUS if self.directed else 0
        paths = {
            (a, b): [at[a], at[b] - inset * unit(at[b] - at[a])] for a, b in sorted(self.edges)
        }
        return GraphPainter(style, at, paths, self.weights, directed=self.directed)


class BFS:
    """A breadth-first search. `layers[k]` holds the nodes that are k edges from the start."""

    def __init__(
        self, graph: Graph, start: str, can_cross: Callable[[str, str], object] = lambda *_: True
    ) -> None:
        self.depth = {start: 0}
        self.parent: dict[str, str] = {}
        queue = [start]
        for node in queue:
            for other in graph.neighbours(node):
                if other not in self.depth and can_cross(node, other):
                    self.depth[other], self.parent[other] = self.depth[node] + 1, node
                    queue.append(other)
        self.layers = [
            sorted(node for node in queue if self.depth[node] == depth)
            for depth in range(self.depth[queue[-1]] + 1)
        ]

    def describe(self, depth: int) -> str:
        """Which node found which in one layer, as in "B leads to C and F; D leads to E"."""
        found = {
            node: [new for new in self.layers[depth] if self.parent[new] == node]
            for node in self.layers[depth - 1]
        }
        return "; ".join(f"{node} leads to {listed(new)}" for node, new in found.items() if new)


def weisfeiler_leman(arrows: Collection[Edge]) -> list[Any]:
    """An isomorphism invariant: the colours of Weisfeiler-Leman refinement, round by round."""
    colours = {node: 0 for arrow in arrows for node in arrow}
    palettes = []
    for _ in range(REFINEMENT_ROUNDS):
        seen: dict[str, list[tuple[str, int]]] = {node: [] for node in colours}
        for a, b in arrows:
            seen[a].append(("to", colours[b]))
            seen[b].append(("from", colours[a]))
        refined = {node: (colours[node], sorted(seen[node])) for node in colours}
        palettes.append(sorted(refined.values()))
        colours = {node: palettes[-1].index(refined[node]) for node in colours}
    return palettes


def path_to(node: str, parent: dict[str, str]) -> list[str]:
    return [*path_to(parent[node], parent), node] if node in parent else [node]


def joined(nodes: Iterable[str]) -> str:
    """An edge or a path, as in "A-C-F"."""
    return "-".join(nodes)


def nodes_in(answer: str) -> list[str]:
    """The nodes that a reply lists, whether as "A, C, F" or as "ACF"."""
    return re.findall(r"\w", answer.upper())
