"""Random flow networks: columns of nodes between S and T, with no crossing arrows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from random import Random

from zebra_cot.builders.drawing import DESIGN_SIZE
from zebra_cot.builders.levels import Range
from zebra_cot.builders.science.graph_algorithms.graph import Edge, Graph, node_name

# One digit, so that flow/capacity fits on a short arrow.
MAX_CAPACITY = 9
COLUMN_PITCH, ROW_PITCH, MARGIN, JITTER = 132, 130, 28, 12


def network_extent(columns: int, rows: int) -> int:
    width = 2 * (MARGIN + _fan(rows)) + COLUMN_PITCH * (columns - 1)
    return max(DESIGN_SIZE, width, _height(rows) - ROW_PITCH // 2 + 2 * JITTER)


def random_network(rng: Random, columns: int, rows: Range) -> Graph:
    """Every node lies on a path from S to T. The arrows have no capacities yet."""
    extent, names = network_extent(columns, rows.high), map(node_name, count())
    layers = [[next(names) for _ in range(rows.sample(rng))] for _ in range(columns)]
    # Paths are tried in alphabetical order. From the top down, they would never block each other.
    layers = [rng.sample(layer, len(layer)) for layer in layers]
    spare = extent - 2 * (MARGIN + _fan(rows.high)) - COLUMN_PITCH * (columns - 1)
    first = MARGIN + _fan(rows.high) + spare / (columns + 1)
    positions = {"S": (MARGIN, extent // 2), "T": (extent - MARGIN, extent // 2)}
    for x, layer in enumerate(layers):
        for y, name in enumerate(layer):
            down = _height(rows.high) * ((y + 0.5) / len(layer) - 0.5)
            positions[name] = (
                round(first + (extent - 2 * first) * x / (columns - 1)),
                round(extent / 2 + down) + rng.randint(-JITTER, JITTER),
            )
    edges = [("S", name) for name in layers[0]] + [(name, "T") for name in layers[-1]]
    edges += [edge for left, right in pairwise(layers) for edge in _zigzag(rng, left, right)]
    upright = [pair for layer in layers for pair in pairwise(layer) if rng.random() < 0.3]
    edges += [rng.choice([(a, b), (b, a)]) for a, b in upright]
    return Graph(dict(positions), edges, directed=True, extent=extent)


def with_capacities(rng: Random, network: Graph, paths: int) -> Graph:
    """Just enough for a flow along `paths` random paths, and a little more here and there.

    With so little room to spare, a path taken early often blocks a later one, as it seldom does
    with independent capacities.
    """
    load = dict.fromkeys(network.edges, 0)
    leaving = {node: [edge for edge in load if edge[0] == node] for node in network.positions}
    for _ in range(paths):
        path = [min(leaving["S"], key=lambda edge: load[edge] + 4 * rng.random())]
        while onward := leaving[path[-1][1]]:
            path.append(min(onward, key=lambda edge: load[edge] + 4 * rng.random()))
        amount = min(rng.randint(1, 4), *(MAX_CAPACITY - load[edge] for edge in path))
        load |= {edge: load[edge] + amount for edge in path}
    spare = {edge: rng.randint(1, 4) * (not load[edge] or rng.random() < 0.25) for edge in load}
    # Room at both ends, so that neither gives the answer away.
    spare |= {rng.choice([e for e in load if end in e]): rng.randint(1, 4) for end in "ST"}
    return replace(network, weights={e: min(MAX_CAPACITY, load[e] + spare[e]) for e in load})


def with_other_slack(rng: Random, graph: Graph, peaks: dict[Edge, int]) -> Graph:
    """New capacities for the arrows that never fill, given their `peaks` of flow.

    They stay above those peaks, so the algorithm takes the same paths.
    """
    weights = {
        edge: min(MAX_CAPACITY, peaks[edge] + rng.randint(1, 4)) if peaks[edge] < room else room
        for edge, room in graph.weights.items()
    }
    return replace(graph, weights=weights)


def _zigzag(rng: Random, left: list[str], right: list[str]) -> Iterator[Edge]:
    """Arrows from the top down that touch every node of two columns, and are never steep."""
    i = j = 0
    for _ in range(len(left) + len(right)):
        yield left[i], right[j]
        moves = [
            (a, b)
            for a, b in [(i + 1, j), (i, j + 1)] * 3 + [(i + 1, j + 1)]
            if a < len(left) and b < len(right)
            if abs((a + 0.5) / len(left) - (b + 0.5) / len(right)) * max(len(left), len(right))
            < 1.4
        ]
        if not moves:
            return
        i, j = rng.choice(moves)


def _height(rows: int) -> int:
    return max(540, ROW_PITCH * rows)


def _fan(rows: int) -> int:
    """How far S and T stand from their columns. More arrows need more room to spread."""
    return max(COLUMN_PITCH, ROW_PITCH * (rows - 2) * 2 // 5)
