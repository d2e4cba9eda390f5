"""The shapes of `composite_area`: a rectangle with pieces cut from it or added to its sides.

Sides and corners are numbered anticlockwise from the bottom left, and side n starts at corner n.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random

from zebra_cot.builders import State
from zebra_cot.builders.drawing.plane import arc, signed_angle
from zebra_cot.builders.science.geometry.exact import Area

CORNER_KINDS = ("notch", "slant", "bite", "rounding")
# Each is cut into a side (1) or added to it (-1).
SIDE_KINDS = {"slot": 1, "wedge": 1, "bay": 1, "tab": -1, "gable": -1, "dome": -1}
ROUND = ("bite", "rounding", "bay", "dome")
# The shortest straight edge between pieces, and that at a corner which is not cut.
GAP, BARE = 4, 7


@dataclass(frozen=True)
class Piece:
    """`path` is its part of the outline, anticlockwise. A round piece has a `centre`.

    `size` is a corner's width and height, or the length along a side and the depth across it.
    """

    kind: str
    place: int
    size: tuple[int, int]
    path: tuple[complex, ...]
    centre: complex

    @property
    def is_corner(self) -> bool:
        return self.kind in CORNER_KINDS

    @property
    def is_added(self) -> bool:
        return SIDE_KINDS.get(self.kind) == -1

    @property
    def area(self) -> Area:
        product = self.size[0] * self.size[1]
        if self.kind == "rounding":
            return Area(product, -product)
        if self.kind in ROUND:
            return Area(0, product)
        return Area(product if self.kind in ("notch", "slot", "tab") else product // 2)

    def curve(self) -> list[complex]:
        if self.kind not in ROUND:
            return list(self.path)
        turns = [
            (a, signed_angle(a - self.centre, b - self.centre)) for a, b in pairwise(self.path)
        ]
        return [point for start, turn in turns for point in arc(self.centre, start, turn)]

    def length_on(self, side: int) -> int:
        return self.size[side % 2 if self.is_corner else 0]


class CutRectangle:
    """`pieces` are in an order in which the size of each follows from those before it."""

    def __init__(self, problem: State) -> None:
        self.size = width, height = problem["size"]
        self.corners = [0j, complex(width), complex(width, height), complex(0, height)]
        self.pieces = [self._corner(*cut) for cut in problem["cuts"]]
        self.pieces += [self._on_side(*piece) for piece in problem.get("sides", ())]

    def _corner(self, corner: int, kind: str, x: int, y: int) -> Piece:
        at, way = self.corners[corner], 1j**corner
        ahead, behind = (y, x) if corner % 2 else (x, y)
        start, end, inner = (
            at + way * 1j * behind,
            at + way * ahead,
            at + way * (ahead + 1j * behind),
        )
        path = (start, inner, end) if kind == "notch" else (start, end)
        return Piece(kind, corner, (x, y), path, at if kind == "bite" else inner)

    def _on_side(self, side: int, kind: str, offset: int, length: int, depth: int) -> Piece:
        way = 1j**side
        start, across = self.corners[side] + way * offset, way * 1j * depth * SIDE_KINDS[kind]
        end, middle = start + way * length, start + way * length / 2
        between = (start + across, end + across) if kind in ("slot", "tab") else (middle + across,)
        return Piece(kind, side, (length, depth), (start, *between, end), middle)

    def on(self, side: int) -> list[Piece]:
        """The pieces that take up some of a side, in order along it."""
        found = [
            it
            for it in self.pieces
            if it.place == side or (it.is_corner and it.place == (side + 1) % 4)
        ]
        return sorted(found, key=lambda it: (it.centre / 1j**side).real)

    def straights(self, side: int) -> list[tuple[complex, complex]]:
        """What is left of a side."""
        stops = [self.corners[side], self.corners[(side + 1) % 4]]
        for piece in self.on(side):
            if not piece.is_corner:
                stops[-1:-1] = piece.path[0], piece.path[-1]
            elif piece.place == side:
                stops[0] = piece.path[-1]
            else:
                stops[-1] = piece.path[0]
        return list(zip(stops[::2], stops[1::2], strict=True))

    @cached_property
    def measured_along(self) -> dict[Piece, list[int]] | None:
        """The sides whose remainder gives each piece's size, or None if a corner has too few.

        A side can be used only when every other piece on it is labelled or already measured.
        """
        sides: dict[Piece, list[int]] = {}
        used: set[int] = set()
        for n, piece in enumerate(self.pieces):
            later = [it for it in self.pieces[n + 1 :] if it.is_corner and it.kind != "notch"]
            touched = [piece.place, (piece.place - 1) % 4] if piece.is_corner else [piece.place]
            usable = [s for s in touched if s not in used and not set(self.on(s)) & set(later)]
            needed = {"notch": 0, "slot": 0, "tab": 0, "slant": 2}.get(piece.kind, 1)
            if piece.is_corner and len(usable) < needed:
                return None
            sides[piece] = usable[:needed]
            used.update(sides[piece])
        return sides

    def sides_for(self, piece: Piece) -> list[int]:
        """The sides that give a piece's size. A sampled shape has enough of them."""
        assert self.measured_along is not None
        return self.measured_along[piece]

    def around(self) -> list[Piece | complex]:
        """The pieces and the uncut corners, anticlockwise."""
        cut = {piece.place: piece for piece in self.pieces if piece.is_corner}
        return [
            part
            for side in range(4)
            for part in (
                cut.get(side, self.corners[side]),
                *(it for it in self.on(side) if not it.is_corner),
            )
        ]

    def outline(self) -> list[list[int]]:
        """The corners of the outline as [x, y], followed by a centre where a quarter arc starts."""
        rows: list[list[complex]] = []
        for part in self.around():
            if isinstance(part, complex):
                rows.append([part])
            else:
                centre = [part.centre] * (part.kind in ROUND)
                rows += [*([point, *centre] for point in part.path[:-1]), [part.path[-1]]]
        low = complex(min(row[0].real for row in rows), min(row[0].imag for row in rows))
        return [
            [round(n) for at in row for n in ((at - low).real, (at - low).imag)] for row in rows
        ]

    def area(self) -> Area:
        total = Area(self.size[0] * self.size[1])
        for piece in self.pieces:
            total = total + piece.area if piece.is_added else total - piece.area
        return total


def most_on_a_side(pieces: int, corners_only: bool = False) -> int:
    return 0 if corners_only else max(1, -(-(pieces - 2) // 4))


def sample_problem(rng: Random, count: int, corners_only: bool) -> State:
    most = most_on_a_side(count, corners_only)
    corner_count = rng.randint(max(0, count - 4 * most, min(2, count - 2)), min(4, count))
    cuts, legs = [], [[BARE - GAP] * 2 for _ in range(4)]
    for corner in rng.sample(range(4), corner_count):
        kind, x, y = rng.choice(CORNER_KINDS), rng.randint(5, 10), rng.randint(5, 10)
        x = y if kind in ROUND else x + (kind == "slant" and x * y % 2)
        cuts.append([corner, kind, x, y])
        legs[corner] = [x, y]
    on_side: list[list[tuple[str, int, int]]] = [[] for _ in range(4)]
    for side in rng.sample([*range(4)] * most, count - corner_count):
        kind, half = rng.choice([*SIDE_KINDS]), rng.randint(3, 5)
        length = 2 * half + (kind in ("slot", "tab")) * rng.randint(-1, 0)
        on_side[side].append((kind, length, rng.randint(4, 5) if kind in ("slot", "tab") else half))
    needs = [
        legs[s][s % 2] + legs[(s + 1) % 4][s % 2] + GAP + sum(it[1] + GAP for it in on_side[s])
        for s in range(4)
    ]
    least = [max(*needs[axis::2], int(0.7 * max(needs)), 18) for axis in (0, 1)]
    size = [rng.randint(it, max(it, 20 + 14 * max(1, most))) for it in least]
    sides = []
    for side, pieces in enumerate(on_side):
        slack = sorted(rng.randint(0, size[side % 2] - needs[side]) for _ in pieces)
        offset = legs[side][side % 2] + GAP
        for (kind, length, depth), extra in zip(pieces, slack, strict=True):
            sides.append([side, kind, offset + extra, length, depth])
            offset += length + GAP
    return {"size": size, "cuts": cuts, "sides": sides}
