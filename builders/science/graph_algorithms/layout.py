"""Samples legible graphs: no edge passes near another node, or meets an edge at a narrow angle."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random

from zebra_cot.builders.drawing import DESIGN_SIZE, Point
from zebra_cot.builders.drawing.graphs import NODE_RADIUS
from zebra_cot.builders.science.graph_algorithms.graph import NAMES, Edge, Graph

NODE_CLEARANCE = NODE_RADIUS + 15
# Edges that share a node or cross must differ by this angle, so that the eye can follow each.
MIN_ANGLE = math.radians(24)
LABEL_HALF_WIDTH, LABEL_HALF_HEIGHT = 13, 7
# A weight lies this far from its own edge, and over twice as far from every other.
LABEL_GAP, OTHER_EDGE_GAP = 5, 13


def random_positions(rng: Random, count: int) -> dict[str, Point]:
    """Nodes on random cells of a jittered lattice."""
    columns, rows = (3, 3) if count <= 8 else (4, 3) if count <= 10 else (4, 4)
    cells = rng.sample([(c, r) for c in range(columns) for r in range(rows)], count)
    return {
        name: (
            round(52 + 408 * column / (columns - 1)) + rng.randint(-22, 22),
            round(88 + 376 * row / (rows - 1)) + rng.randint(-20, 20),
        )
        for name, (column, row) in zip(NAMES, cells, strict=False)
    }


class GraphBuilder:
    """Adds edges between fixed nodes, and skips any that would make the drawing illegible."""

    def __init__(self, positions: dict[str, Point], *, crossings: bool) -> None:
        self.positions = positions
        self.edges: list[Edge] = []
        self._crossings = crossings

    @property
    def graph(self) -> Graph:
        return Graph(self.positions, list(self.edges))

    def pairs(self, rng: Random) -> list[Edge]:
        """Every pair of nodes, sorted by distance times a random factor."""
        spread = 2.5 if self._crossings else 1.5
        return sorted(
            combinations(sorted(self.positions), 2),
            key=lambda pair: math.dist(*self._ends(pair)) * rng.uniform(1, spread),
        )

    def connect(self, pairs: Iterable[Edge]) -> int:
        """Add each pair that joins two components, and return how many components are left."""
        component = {node: node for node in self.positions}
        for a, b in pairs:
            if component[a] != component[b] and self.add((a, b)):
                component = {
                    n: component[a] if p == component[b] else p for n, p in component.items()
                }
        return len(set(component.values()))

    def fill(self, pairs: Iterable[Edge], total: int) -> bool:
        """Add pairs until there are `total` edges, if that can be done."""
        for pair in pairs:
            if len(self.edges) >= total:
                break
            self.add(pair)
        return len(self.edges) == total

    def add(self, edge: Edge) -> bool:
        if fits := self.fits(edge):
            self.edges.append(edge)
        return fits

    def fits(self, edge: Edge) -> bool:
        start, end = self._ends(edge)
        return not any(self._conflicts(edge, other) for other in self.edges) and all(
            name in edge or segment_distance(point, start, end) >= NODE_CLEARANCE
            for name, point in self.positions.items()
        )

    def _conflicts(self, edge: Edge, other: Edge) -> bool:
        (a, b), (c, d) = self._ends(edge), self._ends(other)
        if a in (c, d) or b in (c, d):
            shared, other_end = (a, b) if a in (c, d) else (b, a)
            return _angle(shared, other_end, shared, d if shared == c else c) < MIN_ANGLE
        if _is_left_of(a, b, c) == _is_left_of(a, b, d) or _is_left_of(c, d, a) == _is_left_of(
            c, d, b
        ):
            return False
        return not self._crossings or not MIN_ANGLE < _angle(a, b, c, d) < math.pi - MIN_ANGLE

    def _ends(self, edge: Edge) -> tuple[Point, Point]:
        return self.positions[edge[0]], self.positions[edge[1]]


def random_connected(
    rng: Random, nodes: int, edges: int, *, crossings: bool = False
) -> GraphBuilder | None:
    builder = GraphBuilder(random_positions(rng, nodes), crossings=crossings)
    pairs = builder.pairs(rng)
    return builder if builder.connect(pairs) == 1 and builder.fill(pairs, edges) else None


def has_room_for_weights(graph: Graph) -> bool:
    """Whether every edge has space beside it for a weight, which `GraphPainter` then finds.

    Sampling rejects graphs by this rule, so any change to its arithmetic changes the rows.
    """
    ends = [(graph.positions[a], graph.positions[b]) for a, b in sorted(graph.edges)]
    # A weight needs as much space as a node.
    taken = list(graph.positions.values())
    for edge in ends:
        others = [other for other in ends if other != edge]
        for along in (0.5, 0.42, 0.58, 0.35, 0.65):
            gap, point = max((_gap(at, others, taken), at) for at in _beside(*edge, along))
            if gap >= OTHER_EDGE_GAP:
                taken.append(point)
                break
        else:
            return False
    return True


def segment_distance(point: Point, start: Point, end: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy)
    along = 0 if along < 0 else 1 if along > 1 else along
    return math.hypot(start[0] + along * dx - point[0], start[1] + along * dy - point[1])


def _beside(start: Point, end: Point, along: float) -> list[Point]:
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = math.hypot(dx, dy)
    away = _extent(dx, dy) + LABEL_GAP
    x, y = start[0] + along * dx, start[1] + along * dy
    return [(x - side * dy / length, y + side * dx / length) for side in (away, -away)]


def _extent(dx: float, dy: float) -> float:
    """How far a label reaches towards a line of this direction."""
    return (abs(dy) * LABEL_HALF_WIDTH + abs(dx) * LABEL_HALF_HEIGHT) / math.hypot(dx, dy)


def _gap(point: Point, segments: Sequence[tuple[Point, Point]], taken: Iterable[Point]) -> float:
    return min(
        *(min(along, DESIGN_SIZE - along) - 2 for along in point),
        *(segment_distance(point, a, b) - _extent(b[0] - a[0], b[1] - a[1]) for a, b in segments),
        *(math.dist(point, other) - NODE_RADIUS - 5 for other in taken),
    )


def _is_left_of(a: Point, b: Point, point: Point) -> bool:
    return (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0])


def _angle(a: Point, b: Point, c: Point, d: Point) -> float:
    turn = math.atan2(b[1] - a[1], b[0] - a[0]) - math.atan2(d[1] - c[1], d[0] - c[0])
    return abs(math.remainder(turn, math.tau))
