"""One frame for all the pictures of a route, in which no atom of the first compound moves."""

import math
from collections.abc import Mapping, Sequence

from PIL.Image import Image

from zebra_cot.builders.drawing import Canvas, Style
from zebra_cot.builders.science.chemistry.depiction import Depiction, bounds, depict, depict_like
from zebra_cot.builders.science.chemistry.picture import CENTRE, MoleculePainter, bond_to_fit
from zebra_cot.builders.science.chemistry.reaction_map import ReactionMap

Marks = Mapping[int, str]
# The room on a compound's left for its number, in bond lengths.
NUMBER_ROOM = 1.3


class RouteLayout:
    """The last product is laid out first, and each earlier compound lies as it does in the next.

    `chain[k]` is the main compound after k reactions. `partners[k]`, if the next reaction has one,
    waits in the rows below, turned as it will be in the product.
    """

    def __init__(self, route: Sequence[ReactionMap], *, untangle: bool = False) -> None:
        shape = 1 + (0.65j if any(change.reactants[1:] for change in route) else 1j)
        self.chain = [depict(route[-1].product, shape, untangle=untangle)]
        self.partners: dict[int, Depiction] = {}
        for index, change in reversed(list(enumerate(route))):
            main, *rest = (depict_like(m, self.chain[0], change.twins(m)) for m in change.reactants)
            self.chain.insert(0, main)
            if rest:
                self.partners = {index: rest[0], **self.partners}
        low, high = bounds([corner for one in self.chain for corner in one.corners])
        room = NUMBER_ROOM * bool(self.partners)
        sizes = [high - low + room, *(one.size + room for one in self.partners.values())]
        widths = (sizes[0].real * stretch for stretch in (1, 1.2, 1.5, 2))
        self.size, corners = min(
            (_shelves(sizes, width) for width in widths), key=lambda x: max(x[0].real, x[0].imag)
        )
        lows = [low, *(one.corners[0] for one in self.partners.values())]
        # Where the point 0 of the chain and of each partner lies, from the frame's middle.
        self.origins = [
            at + room - own - self.size / 2 for at, own in zip(corners, lows, strict=True)
        ]

    def fits(self, room: complex) -> bool:
        return self.size.real <= room.real and self.size.imag <= room.imag

    @property
    def is_clear(self) -> bool:
        return all(one.is_clear for one in (*self.chain, *self.partners.values()))


class RoutePainter:
    def __init__(self, layout: RouteLayout, style: Style) -> None:
        self._layout, self._style, self._bond = layout, style, bond_to_fit(layout.size)
        self._origins = [CENTRE + self._bond * origin for origin in layout.origins]
        self._chain = [
            MoleculePainter(x, style, self._bond, self._origins[0]) for x in layout.chain
        ]
        self._partners = [
            MoleculePainter(one, style, self._bond, origin)
            for one, origin in zip(layout.partners.values(), self._origins[1:], strict=True)
        ]

    def draw(
        self, done: int, marks: Sequence[Marks] = (), numbers: Mapping[int, int] | None = None
    ) -> Image:
        """After `done` reactions. `marks` are for the main compound, then the partners left."""
        canvas, layout, own = Canvas(self._style), self._layout, iter(marks)
        self._chain[done].draw(canvas, next(own, None), numbers)
        if layout.partners and not done:
            self._number(canvas, 0, layout.chain[0])
        for slot, (index, partner) in enumerate(layout.partners.items(), 1):
            if index >= done:
                self._partners[slot - 1].draw(canvas, next(own, None))
                self._number(canvas, slot, partner)
        return canvas.image

    def _number(self, canvas: Canvas, slot: int, depiction: Depiction) -> None:
        leftmost = depiction.points[depiction.points.real.argmin()]
        beside = complex(depiction.corners[0].real - NUMBER_ROOM / 2, leftmost.imag)
        at = self._origins[slot] + self._bond * beside
        size = math.ceil(max(self._style.legible * 1.3, self._bond / 2))
        canvas.text((at.real, at.imag), str(slot + 1), size, bold=True)


def _shelves(sizes: Sequence[complex], width: float) -> tuple[complex, list[complex]]:
    """Boxes in rows of up to `width`: the size of the whole, and each box's top left corner."""
    corners, at, whole = [], 0j, 0j
    for size in sizes:
        if at.real and at.real + size.real > width:
            at = 1j * (whole.imag + 0.3)
        corners.append(at)
        whole = complex(max(whole.real, (at + size).real), max(whole.imag, (at + size).imag))
        at += size.real + 0.5
    return whole, corners
