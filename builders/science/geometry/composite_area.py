"""The area of a rectangle with its corners cut away, by completing it and subtracting."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing.plane import arc, signed_angle
from zebra_cot.builders.science.diagram import STEP_COLOURS
from zebra_cot.builders.science.geometry.base import GeometryTask
from zebra_cot.builders.science.geometry.exact import Area, as_latex
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences

CUTS = {"easy": (1,), "medium": (2,), "hard": (3, 4)}
CORNERS = ("bottom left", "bottom right", "top right", "top left")
# The corner at the other end of each corner's horizontal side, and of its vertical side.
NEIGHBOURS = ((1, 3), (0, 2), (3, 1), (2, 0))
CURVED = ("bite", "rounding")


@dataclass(frozen=True)
class Cut:
    """A "notch", "slant", "bite" or "rounding", with its horizontal and vertical size."""

    corner: int
    kind: str
    size: tuple[int, int]

    @property
    def area(self) -> Area:
        product = self.size[0] * self.size[1]
        return {
            "notch": Area(product),
            "slant": Area(product // 2),
            "bite": Area(0, product),
            "rounding": Area(product, -product),
        }[self.kind]


class CutRectangle:
    """`cuts` are in an order in which the size of each follows from those before it."""

    def __init__(self, problem: State) -> None:
        self.size = width, height = problem["size"]
        self.cuts = [Cut(corner, kind, (x, y)) for corner, kind, x, y in problem["cuts"]]
        self.corners = [0j, complex(width), complex(width, height), complex(0, height)]
        self._by_corner = {cut.corner: cut for cut in self.cuts}

    def cut_size(self, corner: int, axis: int) -> int:
        return self._by_corner[corner].size[axis] if corner in self._by_corner else 0

    def end(self, corner: int, axis: int) -> complex:
        """Where the straight part of a side stops, short of a corner."""
        here, there = self.corners[corner], self.corners[NEIGHBOURS[corner][axis]]
        return here + (there - here) / self.size[axis] * self.cut_size(corner, axis)

    def inner(self, corner: int) -> complex:
        return self.end(corner, 0) + self.end(corner, 1) - self.corners[corner]

    def centre(self, cut: Cut) -> complex:
        return self.corners[cut.corner] if cut.kind == "bite" else self.inner(cut.corner)

    def edge(self, corner: int) -> list[complex]:
        """The outline round a corner, anticlockwise."""
        if (cut := self._by_corner.get(corner)) is None:
            return [self.corners[corner]]
        start, end = self.end(corner, 1 - corner % 2), self.end(corner, corner % 2)
        if cut.kind in CURVED:
            centre = self.centre(cut)
            return arc(centre, start, signed_angle(start - centre, end - centre))
        return [start, self.inner(corner), end] if cut.kind == "notch" else [start, end]

    def measured_along(self, cut: Cut) -> list[int] | None:
        """The axes of the sides that give a cut's size, or None if too few are known by then."""
        later = [other.corner for other in self.cuts[self.cuts.index(cut) :]]
        usable = [axis for axis in (0, 1) if NEIGHBOURS[cut.corner][axis] not in later]
        needed = {"notch": 0, "slant": 2}.get(cut.kind, 1)
        return usable[:needed] if len(usable) >= needed else None

    def outline(self) -> list[list[float]]:
        """The corners of the outline as [x, y], followed by a centre where an arc starts."""
        rows = []
        for corner in range(4):
            edge, cut = self.edge(corner), self._by_corner.get(corner)
            if cut and cut.kind in CURVED:
                rows += [[edge[0], self.centre(cut)], [edge[-1]]]
            else:
                rows += [[point] for point in edge]
        return [[round(n) for point in row for n in (point.real, point.imag)] for row in rows]

    def area(self) -> Area:
        left = Area(self.size[0] * self.size[1])
        for cut in self.cuts:
            left -= cut.area
        return left


@register_task
class CompositeArea(GeometryTask):
    """Find the exact area of a shape made of straight edges and quarter circles."""

    name = "composite_area"
    answer_type = "expression"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count = rng.choice(CUTS[difficulty])
        return retry(lambda: _try_sample(rng, count))

    def invariants(self, state: State) -> Any:
        shape = CutRectangle(state["problem"])
        return [sorted(shape.size), sorted((cut.kind, sorted(cut.size)) for cut in shape.cuts)]

    def answer(self, state: State) -> str:
        return as_latex(CutRectangle(state["problem"]).area())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work, shape = Solution(style, rng=rng), CutRectangle(state["problem"])
        width, height = shape.size
        _draw_problem(work, shape)
        work.think(
            work.pick(
                "The shape is a rectangle with something missing, so subtracting is quickest.",
                "Rather than cut the shape up, I fill it out and take the extra away again.",
            ),
            f"I complete the rectangle round it, whose area is {width} × {height} = "
            f"{width * height}.",
        )
        for cut in shape.cuts:
            ends = [shape.end(cut.corner, axis) for axis in (0, 1)]
            work.dashes(ends[0], shape.corners[cut.corner], ends[1])
        lead = "The dashed lines show what is missing."
        for cut, colour in zip(shape.cuts, STEP_COLOURS, strict=False):
            work.think(lead, _measure(shape, cut))
            _show(work, shape, cut, colour)
            lead = f"The {colour} piece has area {_area_sum(cut)}."
        parts = [f"({c.area})" if c.kind == "rounding" else str(c.area) for c in shape.cuts]
        work.conclude(
            lead,
            f"Nothing else is missing, so the area is {width * height} − {' − '.join(parts)} = "
            f"{shape.area()}.",
        )
        return work.explanation()


def _try_sample(rng: Random, count: int) -> State | None:
    width = rng.randint(10, 30)
    height = rng.randint(round(0.65 * width), width)
    cuts = []
    for corner in rng.sample(range(4), count):
        kind = rng.choice(("notch", "slant", *CURVED))
        x, y = (rng.randint(round(width / 5), int(side * 0.55)) for side in (width, height))
        if kind == "slant" and x * y % 2:
            return None
        cuts.append([corner, kind, y if kind in CURVED else x, y])
    problem = {"size": [width, height], "cuts": cuts}
    shape = CutRectangle(problem)
    straight = [abs(shape.edge(n)[0] - shape.edge((n - 1) % 4)[-1]) for n in range(4)]
    overlap = any(
        shape.cut_size(n, axis) + shape.cut_size(other, axis) > 0.85 * shape.size[axis]
        for n in range(4)
        for axis, other in [*enumerate(NEIGHBOURS[n]), (0, (n + 2) % 4), (1, (n + 2) % 4)]
    )
    if overlap or min(straight) < width / 6 or None in map(shape.measured_along, shape.cuts):
        return None
    return {"problem": problem, "outline": shape.outline()}


def _draw_problem(work: Solution, shape: CutRectangle) -> None:
    (width, height), middle = shape.size, shape.corners[2] / 2
    work.body([point for corner in range(4) for point in shape.edge(corner)])
    gap = width * 0.09
    work.dimension(-gap * 1j, width - gap * 1j, str(width), -1j)
    work.dimension(-gap, complex(-gap, height), str(height), -1)
    measured = set()
    for cut in shape.cuts:
        for axis in (0, 1):
            end = shape.end(cut.corner, axis)
            if cut.kind == "notch":
                inner = shape.inner(cut.corner)
                work.length(end, inner, str(cut.size[1 - axis]), inner - shape.corners[cut.corner])
            elif axis in (shape.measured_along(cut) or ()):
                other = shape.end(NEIGHBOURS[cut.corner][axis], axis)
                work.length(end, other, str(round(abs(end - other))), middle - end)
                measured |= {end, other}
    for point in sorted(measured, key=lambda point: (point.real, point.imag)):
        work.dot(point, radius=3)
    is_curved = any(cut.kind in CURVED for cut in shape.cuts)
    work.question = sentences(
        work.pick("Find the area of the shaded shape.", "What area does the shaded shape cover?"),
        "Edges that look horizontal or vertical are so.",
        "Each curve is a quarter circle, whose end radii are horizontal and vertical." * is_curved,
        "The numbers outside are the overall width and height, and the others are the lengths of "
        "straight edges.",
        f"Give the exact value{', in terms of π if needed' * is_curved}.",
    )


def _measure(shape: CutRectangle, cut: Cut) -> str:
    where, sums = CORNERS[cut.corner], []
    for axis in shape.measured_along(cut) or ():
        whole, other = shape.size[axis], shape.cut_size(NEIGHBOURS[cut.corner][axis], axis)
        known = [whole, whole - other - cut.size[axis], *([other] if other else [])]
        sums.append(f"{' − '.join(map(str, known))} = {cut.size[axis]}")
    if cut.kind == "notch":
        return f"At the {where} a rectangle is gone, {cut.size[0]} wide and {cut.size[1]} high."
    if cut.kind == "slant":
        return (
            f"At the {where} a right triangle is gone. Its legs are what is left of the width, "
            f"{sums[0]}, and of the height, {sums[1]}."
        )
    side = ("width", "height")[(shape.measured_along(cut) or [0])[0]]
    what = "a quarter disc is gone" if cut.kind == "bite" else "the corner is rounded off"
    return f"At the {where} {what}. The radius is what is left of the {side}: {sums[0]}."


def _show(work: Solution, shape: CutRectangle, cut: Cut, colour: str) -> None:
    corner, edge = shape.corners[cut.corner], shape.edge(cut.corner)
    work.shade([corner, *edge], colour)
    work.line(corner, *edge, corner, colour=colour)
    if cut.kind == "rounding":
        work.dashes(edge[0], shape.centre(cut), edge[-1], colour=colour)
    for axis in (0, 1):
        outwards = corner - shape.inner(cut.corner)
        work.length(corner, shape.end(cut.corner, axis), str(cut.size[axis]), outwards, colour)


def _area_sum(cut: Cut) -> str:
    x, y = cut.size
    return {
        "notch": f"{x} × {y} = {cut.area}",
        "slant": f"{x} × {y} / 2 = {cut.area}",
        "bite": f"π × {x}² / 4 = {cut.area}",
        "rounding": f"{x}² − π × {x}² / 4 = {cut.area}, a square less a quarter disc",
    }[cut.kind]
