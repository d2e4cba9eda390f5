"""Series-parallel networks of resistors, and how they are laid out on the page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

from zebra_cot.builders.drawing.colours import INK
from zebra_cot.builders.drawing.plane import rectangle
from zebra_cot.builders.science.diagram import Diagram
from zebra_cot.builders.science.physics.formatting import short

# A resistance in ohms, or ["series" or "parallel", part, part].
CircuitTree = Any
ROW = 0.72
BODY = 0.46, 0.17


@dataclass(eq=False)
class Subcircuit:
    """A resistor or a pair of parts. It takes `width` columns and `height` rows."""

    kind: str
    ohms: float
    width: int = 1
    height: int = 1
    parts: list["Subcircuit"] = field(default_factory=list)

    def pairs(self) -> Iterator["Subcircuit"]:
        """The pairs within it, in post-order: each after those that it contains."""
        for part in self.parts:
            yield from part.pairs()
        if self.parts:
            yield self

    def chains(self) -> list[list["Subcircuit"]]:
        """For each resistor, the parts from this one down to it."""
        return [[self, *chain] for part in self.parts for chain in part.chains()] or [[self]]


def random_tree(rng: Random, resistors: int) -> CircuitTree:
    if resistors == 1:
        return rng.randint(2, 30)
    first = rng.randint(1, resistors - 1)
    kind = rng.choice(("series", "parallel"))
    return [kind, random_tree(rng, first), random_tree(rng, resistors - first)]


def network(tree: CircuitTree) -> Subcircuit:
    if isinstance(tree, int):
        return Subcircuit("resistor", tree)
    kind, a, b = tree[0], network(tree[1]), network(tree[2])
    if kind == "series":
        return Subcircuit(kind, a.ohms + b.ohms, a.width + b.width, max(a.height, b.height), [a, b])
    ohms = a.ohms * b.ohms / (a.ohms + b.ohms)
    return Subcircuit(kind, ohms, max(a.width, b.width), a.height + b.height, [a, b])


@dataclass
class Schematic:
    """`merged` pairs are drawn as one resistor. `notes` go under a resistor, in red."""

    diagram: Diagram
    merged: list[Subcircuit]
    colours: dict[Subcircuit, str]
    notes: dict[Subcircuit, str]

    def circuit(self, whole: Subcircuit, volts: int) -> None:
        diagram, right = self.diagram, whole.width + 0.2
        battery = complex(whole.width / 2, -ROW * whole.height - 0.1)
        self._part(whole, 0, whole.width)
        diagram.line(0, -0.2, complex(-0.2, battery.imag), battery - 0.05)
        diagram.line(whole.width, right, complex(right, battery.imag), battery + 0.05)
        diagram.line(battery - 0.05 - 0.18j, battery - 0.05 + 0.18j)
        diagram.line(battery + 0.05 - 0.08j, battery + 0.05 + 0.08j, width=4)
        diagram.label(battery - 0.18j, f"{volts} V", -1j)

    def _part(self, part: Subcircuit, start: complex, width: float) -> None:
        diagram, end = self.diagram, start + width
        if not part.parts or part in self.merged:
            middle, colour = start + width / 2, self.colours.get(part, INK)
            diagram.line(start, middle - BODY[0] / 2)
            diagram.line(middle + BODY[0] / 2, end)
            corners = rectangle(middle - 0.5j * BODY[1], *BODY)
            diagram.line(*corners, corners[0], colour=colour)
            if colour != INK:
                diagram.shade(corners, colour)
            diagram.label(middle + 0.5j * BODY[1], short(part.ohms, "Ω"), 1j, colour)
            if part in self.notes:
                diagram.label(middle - 0.5j * BODY[1], self.notes[part], -1j, "red")
            return
        first, second = part.parts
        if part.kind == "series":
            share = width * first.width / part.width
            self._part(first, start, share)
            self._part(second, start + share, width - share)
            return
        # Inset from both ends, so that the rails of neighbouring pairs stay apart.
        inset, down = 0.07, -1j * ROW * first.height
        for outer, rail in ((start, start + inset), (end, end - inset)):
            diagram.line(outer, rail, rail + down)
            diagram.dot(rail)
        self._part(first, start + inset, width - 2 * inset)
        self._part(second, start + inset + down, width - 2 * inset)
