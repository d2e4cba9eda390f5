"""How many paths and orders a graph has, which sets the odds of a guess."""

from collections import Counter
from collections.abc import Iterator

from zebra_cot.builders.science.graph_algorithms.graph import Graph


def path_lengths(graph: Graph, start: str, goal: str) -> list[int]:
    """The total weight of each simple path."""

    def onwards(path: list[str], length: int) -> Iterator[int]:
        if path[-1] == goal:
            yield length
            return
        for node in graph.neighbours(path[-1]):
            if node not in path:
                yield from onwards(
                    [*path, node], length + graph.weights[graph.edge(path[-1], node)]
                )

    return list(onwards([start], 0))


def count_topological_orders(graph: Graph) -> int:
    """By dynamic programming over the sets of nodes that can come first."""
    parents = {node: {a for a, b in graph.edges if b == node} for node in graph.nodes}
    ways = Counter([frozenset[str]()])
    for _ in graph.nodes:
        shorter, ways = ways, Counter()
        for done, count in shorter.items():
            for node in parents.keys() - done:
                if parents[node] <= done:
                    ways[done | {node}] += count
    return ways.total()
