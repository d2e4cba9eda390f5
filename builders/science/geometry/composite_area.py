"""The area of a rectangle with pieces cut away or added, by measuring one piece at a time."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.science.diagram import sheet_side, span
from zebra_cot.builders.science.geometry import cut_rectangles
from zebra_cot.builders.science.geometry.area_steps import work_out
from zebra_cot.builders.science.geometry.base import Figure, GeometryTask
from zebra_cot.builders.science.geometry.cut_rectangles import ROUND, CutRectangle, Piece
from zebra_cot.builders.science.geometry.exact import as_latex
from zebra_cot.builders.science.solution import Solution
from zebra_cot.builders.wording import sentences


@dataclass(frozen=True)
class AreaParameters:
    """With `corners_only`, no piece lies along a side."""

    pieces: Range
    corners_only: bool = False

    def __post_init__(self) -> None:
        require(self.pieces.low >= 1, "pieces must be at least 1.")
        require(not self.corners_only or self.pieces.high <= 4, "corners_only allows 4 pieces.")


def _side(pieces: int) -> int:
    return sheet_side(384 + 128 * cut_rectangles.most_on_a_side(pieces))


@register_task
class CompositeArea(GeometryTask):
    """Find the exact area of a shape made of straight edges and circular arcs."""

    name = "composite_area"
    answer_type = "expression"

    def parameters(self, level: int) -> AreaParameters:
        return AreaParameters(by_level(level, Range(1, 1), Range(2, 3), Range(4, 4), step=1))

    def min_image_size(self, parameters: AreaParameters) -> int:
        return _side(parameters.pieces.high)

    def sample(self, rng: Random, parameters: AreaParameters, split: str) -> State:
        count = parameters.pieces.sample(rng)

        def attempt() -> State | None:
            problem = cut_rectangles.sample_problem(rng, count, parameters.corners_only)
            if (shape := CutRectangle(problem)).measured_along is None:
                return None
            structure = "-".join(sorted(piece.kind for piece in shape.pieces))
            return {"structure": structure, "problem": problem, "outline": shape.outline()}

        return retry(attempt)

    def invariants(self, state: State) -> Any:
        """The overall size and the area, which do not depend on where the pieces are."""
        size = [max(row[axis] for row in state["outline"]) for axis in (0, 1)]
        return [sorted(size), self.answer(state)]

    def answer(self, state: State) -> str:
        return as_latex(CutRectangle(state["problem"]).area())

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work, shape = Solution(rng), CutRectangle(state["problem"])
        work_out(work, shape)
        is_round = any(piece.kind in ROUND for piece in shape.pieces)
        is_pointed = any(piece.kind in ("wedge", "gable") for piece in shape.pieces)
        question = sentences(
            work.pick(
                "Find the area of the shaded shape.", "What area does the shaded shape cover?"
            ),
            "It was made from a rectangle, whose width and height are on the two dimension lines.",
            "Other numbers are the lengths of straight edges and dashed lines, and those that look",
            "horizontal or vertical are so.",
            "Each curve is a half circle on a side or a quarter circle at a corner." * is_round,
            "Each triangle on a side is right-angled and isosceles." * is_pointed,
            f"Give the exact value{', in terms of π if needed' * is_round}.",
        )
        return work.explanation(_draw(shape, style), question)


def _draw(shape: CutRectangle, style: Style) -> Figure:
    outline = [
        at for it in shape.around() for at in (it.curve() if isinstance(it, Piece) else [it])
    ]
    low = span([*outline, 0])[0] - 0.12 * max(shape.size) * (1 + 1j)
    figure = Figure(style, _side(len(shape.pieces)), {}, [*outline, *shape.corners, low])
    place, (width, height) = figure.place, shape.size
    figure.body([*map(place, outline)])
    figure.dimension(place(1j * low.imag), place(width + 1j * low.imag), str(width), -1j)
    figure.dimension(place(low.real), place(low.real + 1j * height), str(height), -1)

    def label(start: complex, end: complex, towards: complex) -> None:
        figure.length(place(start), place(end), str(round(abs(end - start))), towards)

    for piece in shape.pieces:
        sides = shape.sides_for(piece)
        start, turn, *_, end = *piece.path, piece.path[-1]
        if piece.kind in ("notch", "slot", "tab"):
            middle = (start + end) / 2
            label(start, turn, start + turn - 2 * middle)
            label(turn, piece.path[2], turn + piece.path[2] - 2 * middle)
        elif not piece.is_corner:
            if not sides:
                figure.dashes(place(start), place(end))
                label(start, end, piece.centre - turn)
            if piece.kind not in ROUND:
                figure.right_angle(place(start), place(turn), place(end))
        for side in sides:
            for one, other in shape.straights(side):
                label(one, other, -1j * 1j**side)
                figure.dot(place(one), radius=3)
                figure.dot(place(other), radius=3)
    return figure
