"""Edge routing for the sketch tools: straight where possible, otherwise an arc or a self-loop."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from zebra_cot.builders.drawing import DESIGN_SIZE
from zebra_cot.builders.drawing.graphs import BELOW_CAPTION
from zebra_cot.builders.drawing.labels import Points
from zebra_cot.builders.drawing.plane import polar
from zebra_cot.builders.refine.sketch.arguments import Edge, refusal
from zebra_cot.builders.refine.sketch.layout import gap_to_node

CROWDED = "The sketch is too crowded to read. Use fewer nodes or edges, or shorter labels."
# How far the middle of an arc lies from the straight line, in order of preference.
BENDS = (0, 24, -24, 48, -48, 72, -72, 100, -100)
LOOP_RADII = (19, 27)
NODE_GAP, EDGE_GAP = 7, 6
_ALONG = np.linspace(0, 1, 161)


def route(
    edges: Sequence[Edge], positions: Mapping[str, complex], half: complex
) -> dict[int, list[complex]]:
    """Each edge's polyline from outline to outline, by the edge's index."""
    curves: dict[int, Points] = {}
    # Self-loops come last, since they can go wherever the others leave room.
    for index, edge in sorted(enumerate(edges), key=lambda pair: pair[1].start == pair[1].end):
        curves[index] = _best_curve(edge, positions, half, list(curves.values()))
    return {index: _corners(curve) for index, curve in curves.items()}


def _best_curve(
    edge: Edge, positions: Mapping[str, complex], half: complex, routed: Sequence[Points]
) -> Points:
    """The straightest curve that keeps clear of other nodes, and runs along no other edge."""
    start, end = positions[edge.start], positions[edge.end]
    others = np.array([at for name, at in positions.items() if name not in (edge.start, edge.end)])
    lines = np.concatenate([np.empty(0, complex), *routed])
    left, top, right, bottom = BELOW_CAPTION
    is_loop = edge.start == edge.end
    options = []
    for curve in _loops(start, half) if is_loop else _arcs(start, end):
        curve = curve[np.minimum(*(gap_to_node(curve - at, half) for at in (start, end))) >= 0]
        x, y = curve.real, curve.imag
        if len(curve) < 2 or not ((left < x) & (x < right) & (top < y) & (y < bottom)).all():
            continue
        room = gap_to_node(curve[:, None] - others, half).min(initial=DESIGN_SIZE)
        nearest = abs(curve[::4, None] - lines).min(axis=1, initial=DESIGN_SIZE)
        if room >= NODE_GAP and (nearest < EDGE_GAP).mean() < 0.4:
            if not is_loop:
                return curve
            options.append((min(room, nearest.min(), 20) + nearest.mean() / 100, curve))
    if not options:
        raise refusal(CROWDED)
    return max(options, key=lambda option: option[0])[1]


def _arcs(start: complex, end: complex) -> Iterator[Points]:
    sideways = 1j * (end - start) / abs(end - start)
    for bend in BENDS:
        yield start + (end - start) * _ALONG + sideways * bend * 4 * _ALONG * (1 - _ALONG)


def _loops(centre: complex, half: complex) -> Iterator[Points]:
    for radius in LOOP_RADII:
        for way in map(polar, range(-90, 270, 30)):
            rim = centre + round(way.real) * (half.real - half.imag) + way * half.imag
            yield rim + way * radius * (0.7 - np.exp(2j * np.pi * _ALONG))


def _corners(curve: Points) -> list[complex]:
    """Fewer points, which Pillow draws faster and more smoothly: two for a straight edge."""
    bulge = (curve[len(curve) // 2] - curve[0]) * (curve[-1] - curve[0]).conjugate()
    return [*map(complex, curve[:1] if abs(bulge.imag) < 1 else curve[:-1:4]), complex(curve[-1])]
