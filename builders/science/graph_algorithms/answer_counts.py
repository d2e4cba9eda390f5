"""Counts the paths and the orders of a graph, from which an evaluation computes `chance`.

Both problems are #P-complete, so each count gives up on a graph whose chance is as good as 0.
"""

from collections import Counter
from functools import cache

from zebra_cot.builders.science.graph_algorithms.dijkstra import dijkstra
from zebra_cot.builders.science.graph_algorithms.graph import Graph

# Counting stops once there are this many simple paths for each lightest one.
MAX_PATHS_PER_ANSWER = 20_000
# Counting stops after this many sets of nodes that can start an order.
MAX_PREFIXES = 50_000


def count_lightest_paths(graph: Graph, start: str, goal: str) -> int:
    last, ways = dijkstra(graph, start, goal)[-1], {start: 1}
    for node in last.nodes[1:]:
        ways[node] = sum(
            ways[other]
            for other in graph.neighbours(node)
            if other in ways
            and last.distance[other] + graph.weights[graph.edge(node, other)] == last.distance[node]
        )
    return ways[goal]


def count_simple_paths(graph: Graph, start: str, goal: str, limit: int) -> int | None:
    """None if there are `limit` or more. Sets of nodes are bit masks."""
    bit = {node: 1 << index for index, node in enumerate(graph.nodes)}
    around = {bit[node]: sum(map(bit.__getitem__, graph.neighbours(node))) for node in bit}

    def linked_to_goal(unused: int) -> int:
        reached = frontier = bit[goal]
        while frontier:
            node = frontier & -frontier
            new = around[node] & unused & ~reached
            reached, frontier = reached | new, (frontier ^ node) | new
        return reached

    # Only nodes that still lead to the goal are tried, so no time goes into dead ends.
    @cache
    def onward(node: int, usable: int) -> int:
        if node == bit[goal]:
            return 1
        usable = linked_to_goal(usable ^ node)
        total, options = 0, around[node] & usable
        while options and total < limit:
            other = options & -options
            total, options = total + onward(other, usable), options ^ other
        return total

    total = onward(bit[start], sum(bit.values()))
    return total if total < limit else None


def count_topological_orders(graph: Graph) -> int | None:
    """By dynamic programming over the sets of nodes that can start an order, as bit masks."""
    bit = {node: 1 << index for index, node in enumerate(graph.nodes)}
    parents = {bit[node]: sum(bit[a] for a, b in graph.edges if b == node) for node in bit}
    ways, seen = Counter([0]), 0
    for _ in graph.nodes:
        if (seen := seen + len(ways)) > MAX_PREFIXES:
            return None
        shorter, ways = ways, Counter()
        for done, count in shorter.items():
            for node, needed in parents.items():
                if done & (needed | node) == needed:
                    ways[done | node] += count
    return ways.total()
