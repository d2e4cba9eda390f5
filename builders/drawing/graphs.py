"""Paints a graph whose layout is given: nodes, edges, arrowheads and edge labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from zebra_cot.builders.drawing.canvas import Box, fitting_size, text_size
from zebra_cot.builders.drawing.colours import Colour, readable_on
from zebra_cot.builders.drawing.labels import Candidate, LabelPlacer, Placement
from zebra_cot.builders.drawing.marks import Mark
from zebra_cot.builders.drawing.plane import arc, points_along, unit
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.drawing.style import DESIGN_SIZE, Style

NODE_RADIUS = 21
# A node's text shrinks until it is this much narrower than the node.
NODE_PADDING = 13
ARROWHEAD = 13
BELOW_CAPTION: Box = (3, 38, DESIGN_SIZE - 3, DESIGN_SIZE - 3)
# Where along its edge a label may go, in order of preference.
BESIDE_EDGE = (0.5, 0.42, 0.58, 0.35, 0.65)
ON_EDGE = sorted(np.linspace(0, 1, 81), key=lambda fraction: abs(fraction - 0.5))


class GraphPainter:
    """Paints one graph many times, with every label in the same position each time.

    `paths` has each edge's polyline, under any key. A directed one ends on its node's outline.
    `half` is half the size of every node: a circle, or a pill if it is wider than high.
    Labels go beside their edges, or with `inline` on them, which takes less room.
    """

    def __init__(
        self,
        style: Style,
        positions: Mapping[str, complex],
        paths: Mapping[Any, Sequence[complex]],
        labels: Mapping[Any, object] | None = None,
        *,
        directed: bool = False,
        half: complex = NODE_RADIUS * (1 + 1j),
        inline: bool = False,
    ) -> None:
        self._style, self._positions, self._paths = style, positions, paths
        self._directed, self._half, self._inline = directed, half, inline
        self._labels = labels or {}
        self.placements = self._place_labels() if labels else {}

    def draw(
        self,
        caption: str = "",
        nodes: Mapping[str, Colour] | None = None,
        edges: Mapping[Any, Colour] | None = None,
        notes: Mapping[str, object] | None = None,
        labels: Mapping[Any, object] | None = None,
    ) -> Image:
        """`nodes` and `edges` give colours, `notes` go under names, `labels` replace the edges'."""
        scene, theme, edges = Scene2D(self._style), self._style.theme, edges or {}
        for edge in sorted(self._paths, key=lambda edge: edges.get(edge) != theme.faded):
            colour, path = edges.get(edge, theme.ink), self._paths[edge]
            width = 2 if colour in (theme.ink, theme.faded) else 5
            if self._directed:
                shaft = [path[0], *(at for at in path[1:] if abs(at - path[-1]) > ARROWHEAD)]
                scene.add(Mark("arrow", [*shaft, path[-1]], colour, width, head=ARROWHEAD))
            else:
                scene.line(*path, colour=colour, width=width)
        for edge, placed in self.placements.items():
            text = str((labels or self._labels)[edge])
            if self._inline:
                corners = [placed.centre - placed.half, placed.centre + placed.half]
                scene.add(Mark("rectangle", corners, theme.paper))
            size = self._label_size(text)
            scene.text(placed.centre, text, size, theme.ink, anchor="mm", bold=True)
        for name in self._positions:
            note = (notes or {}).get(name, "")
            self._add_node(scene, name, (nodes or {}).get(name, theme.cell), str(note))
        canvas = scene.view().canvas
        canvas.caption(caption, shrink_to_fit=True)
        return canvas.image

    def _add_node(self, scene: Scene2D, name: str, fill: Colour, note: str) -> None:
        at, radius = self._positions[name], self._half.imag
        if flat := self._half.real - radius:
            scene.line(at - flat, at + flat, width=2 * radius)
            scene.line(at - flat, at + flat, colour=fill, width=2 * radius - 4)
        else:
            scene.dot(at, fill, radius)
            scene.add(Mark("ring", [at], width=2 * radius))
        ink, width = readable_on(fill), 2 * self._half.real - NODE_PADDING
        # Long names share one size, so that none looks emphasised.
        names = [name] if len(name) < 3 else self._positions
        size = min(fitting_size(it, width, round(radius) - 5 if note else 20, True) for it in names)
        scene.text(at - 0.5j * size if note else at, name, size, ink, anchor="mm", bold=True)
        if note:
            size = fitting_size(note, width, round(radius) - 7)
            scene.text(at + 0.5j * size + 2j, note, size, ink, anchor="mm")

    def _label_size(self, text: str) -> int:
        short, long = (16, 13) if self._inline else (17, 15)
        return short if len(text) < 3 else long

    def _place_labels(self) -> dict[Any, Placement]:
        """Each label keeps clear of nodes, arrowheads, other labels and all edges but its own."""
        lines = {edge: np.array(points_along(path)) for edge, path in self._paths.items()}
        flat = self._half.real - self._half.imag
        end = arc(flat, flat - 1j * self._half.imag, 180)[::2]
        outline = np.array(points_along([*end, *(-at for at in end), end[0]]))
        fixed = [at + outline for at in self._positions.values()]
        if self._directed:
            fixed += [line[abs(line - line[-1]) < ARROWHEAD] for line in lines.values()]
        # Few positions beside an edge are this clear, so such a label takes the clearest.
        placer = LabelPlacer(clearance=10 if self._inline else 60, padding=0, area=BELOW_CAPTION)
        placements = {}
        # Short edges have the least choice, so they go first.
        for edge in sorted(self._labels, key=lambda edge: len(lines[edge])):
            others = (line for other, line in lines.items() if other != edge)
            placer.obstacles = np.concatenate([*fixed, *others])
            placements[edge] = placer.place(*self._candidates(edge), leader=False)
        return placements

    def _candidates(self, edge: Any) -> tuple[complex, list[Candidate]]:
        """Half the size of the edge's label, and where it may go."""
        text, path = str(self._labels[edge]), np.array(self._paths[edge])
        size = self._label_size(text)
        width = text_size(text, size, bold=True)[0]
        distances = np.append(0, abs(np.diff(path)).cumsum())
        fractions = ON_EDGE if self._inline else BESIDE_EDGE
        anchors = np.interp(fractions, distances / distances[-1], path).tolist()
        if self._inline:
            return complex(width / 2 + 2, size / 2 + 1), [Candidate(at) for at in anchors]
        # At least as wide as three characters, so that "9" may later be replaced by "9/9".
        half, normal = complex(max(13, width / 2), 7), 1j * unit(path[-1] - path[0])
        return half, [Candidate(at, side, 5) for at in anchors for side in (normal, -normal)]
