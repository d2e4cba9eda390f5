"""Automatic layout of a small graph: stress majorisation, then a random local search.

Positions are complex numbers in canvas units, and a layout is an array of them.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from zebra_cot.builders.drawing import DESIGN_SIZE
from zebra_cot.builders.drawing.labels import Points

Link = tuple[int, int]

# Room for a caption above, and for a self-loop on any side.
TOP, MARGIN = 62, 22
STARTS, ITERATIONS, SWEEPS, TRIALS = 24, 40, 4, 48
CLEARANCE = 22


@lru_cache(maxsize=64)
def arrange(
    count: int, links: tuple[Link, ...], half: complex, min_length: int, ends: Link | None
) -> tuple[complex, ...]:
    """The same graph always gets the same layout, so that its sketches can be compared.

    `half` is half a node's size, and `min_length` the length that an edge needs for its label.
    The nodes `ends` go to the far left and the far right.
    """
    rng = np.random.default_rng(0)
    low = complex(MARGIN, TOP) + half
    high = complex(DESIGN_SIZE - MARGIN, DESIGN_SIZE - MARGIN) - half
    cost = _LayoutCost(count, links, half, min_length)
    shapes = _stress_majorisation(rng, cost.hops)
    if ends:
        shapes *= np.exp(-1j * np.angle(shapes[:, [ends[1]]] - shapes[:, [ends[0]]]))
    across = _stretched(shapes.real, low.real, high.real)
    down = _stretched(shapes.imag, low.imag, high.imag)
    if ends:
        # Columns by hop distance from source and sink, so a bipartite matching has two columns.
        near, far = cost.hops[list(ends)]
        across = cost.columns = low.real + (high - low).real * near / (near + far)
        down = _spaced(down, across, low.imag, high.imag)
    layouts = np.asarray(across + 1j * down, np.complex128)
    best = layouts[cost(layouts).argmin()]
    for sweep in range(SWEEPS):
        for node in (node for node in range(count) if node not in (ends or ())):
            trials = np.repeat(best[None], TRIALS, axis=0)
            moved = best[node] + _noise(rng, TRIALS - 1) * 160 / (sweep + 1)
            trials[1:, node] = moved.real.clip(low.real, high.real)
            trials[1:, node] += 1j * moved.imag.clip(low.imag, high.imag)
            best = trials[cost(trials).argmin()]
    return tuple(map(complex, best.round()))


def gap_to_node(offsets: Points, half: complex) -> NDArray[np.float64]:
    """How far points, given from a node's centre, lie outside it. A node is a circle or a pill."""
    beyond = np.maximum(abs(offsets.real) - (half.real - half.imag), 0)
    return np.hypot(beyond, offsets.imag) - half.imag


class _LayoutCost:
    """Scores a batch of layouts by overlaps, crossings, short edges and stress. Lower is better."""

    def __init__(self, count: int, links: Sequence[Link], half: complex, min_length: int) -> None:
        pairs = np.array([link for link in links if link[0] != link[1]], int).reshape(-1, 2)
        self._starts, self._ends = pairs.T
        self._half, self._min_length = half, min_length
        self.columns: NDArray[np.float64] | None = None
        self._others = ~np.eye(count, dtype=bool)
        self._is_foreign = (np.arange(count)[:, None, None] != pairs).all(axis=2)
        adjacency = np.zeros((count, count))
        adjacency[self._starts, self._ends] = 1
        hops = shortest_path(adjacency, directed=False)
        # Separate components count as one hop farther apart than any connected pair.
        self.hops = np.minimum(hops, hops[np.isfinite(hops)].max() + 1)

    def __call__(self, layouts: Points) -> NDArray[np.float64]:
        start, end = layouts[:, self._starts], layouts[:, self._ends]
        way = end - start + 1e-9
        apart = layouts[:, :, None] - layouts[:, None]
        to_nodes = gap_to_node(apart, 2 * self._half)
        # Every node in every edge's own coordinates, in which the edge runs from 0 to 1.
        seen = (layouts[:, :, None] - start[:, None]) / way[:, None]
        to_edges = gap_to_node((seen - seen.real.clip(0, 1)) * way[:, None], self._half)
        straddles = seen.imag[:, self._starts] * seen.imag[:, self._ends] < -1e-9
        length = gap_to_node(way, 2 * self._half)
        spans = abs(apart) / np.maximum(self.hops, 1)
        edge_length = min(220, 80 + 380 / max(1, self.hops.max()))
        stress = (np.log(spans / edge_length + 0.01) / np.maximum(self.hops, 1)) ** 2
        costs: NDArray[np.float64] = (
            20 * (_shortfall(to_nodes, 2 * CLEARANCE) * self._others).sum(axis=(1, 2))
            + 8 * (_shortfall(to_edges, CLEARANCE) * self._is_foreign).sum(axis=(1, 2))
            + 0.6 * (straddles & straddles.transpose(0, 2, 1)).sum(axis=(1, 2))
            + 8 * _shortfall(length, self._min_length).sum(axis=1)
            + 0.3 * (stress * self._others).sum(axis=(1, 2))
        )
        if self.columns is not None:
            costs += abs(layouts.real - self.columns).sum(axis=1) / 40
        return costs


def _shortfall(values: NDArray[np.float64], wanted: float) -> NDArray[np.float64]:
    return np.maximum(1 - values / wanted, 0) ** 2


def _stress_majorisation(rng: np.random.Generator, hops: NDArray[np.float64]) -> Points:
    """Layouts from several random starts, in which distances approximate hop counts."""
    shapes = _noise(rng, STARTS, len(hops))
    weights = np.where(hops > 0, np.maximum(hops, 1) ** -2, 1e-9)
    for _ in range(ITERATIONS):
        apart = shapes[:, :, None] - shapes[:, None]
        targets = shapes[:, None] + hops * apart / (abs(apart) + 1e-9)
        shapes = (shapes + (weights * targets).sum(axis=2) / weights.sum(axis=1)) / 2
    return shapes


def _stretched(values: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """Scale to fill `low` to `high`, without stretching a layout that is nearly a line."""
    least, most = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    fractions = (values - (least + most) / 2) / np.maximum(most - least, 1.3)
    return (low + high) / 2 + fractions * (high - low)


def _spaced(
    heights: NDArray[np.float64], columns: NDArray[np.float64], low: float, high: float
) -> NDArray[np.float64]:
    """Spread each column's nodes evenly, in the order that they have."""
    together = abs(columns[:, None] - columns) < 1
    ranks = ((heights[:, :, None] > heights[:, None]) & together).sum(axis=2)
    spaced: NDArray[np.float64] = low + (high - low) * (ranks + 0.5) / together.sum(axis=1)
    return spaced


def _noise(rng: np.random.Generator, *shape: int) -> Points:
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)
