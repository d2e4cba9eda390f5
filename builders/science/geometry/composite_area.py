"""The area of a rectangle with pieces cut away or added, by measuring one piece at a time."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.levels import Range, by_level, require
from zebra_cot.builders.science.diagram import sheet_side, span, step_colour
from zebra_cot.builders.science.geometry import cut_rectangles
from zebra_cot.builders.science.geometry.base import Figure, GeometryTask
from zebra_cot.builders.science.geometry.cut_rectangles import ROUND, CutRectangle, Piece
from zebra_cot.builders.science.geometry.exact import Area, as_latex
from zebra_cot.builders.science.solution import Annotation, Solution
from zebra_cot.builders.wording import counted, listed, sentences

CORNERS = ("bottom left", "bottom right", "top right", "top left")
SIDES = ("bottom", "right", "top", "left")
# What each kind of piece is, and its area from its size.
SHAPES = {
    **dict.fromkeys(("notch", "slot", "tab"), ("a rectangle {0} by {1}", "{0} × {1}")),
    **dict.fromkeys(
        ("wedge", "gable"), ("a triangle of base {0}, and half as high", "{0} × {1} / 2")
    ),
    **dict.fromkeys(("bay", "dome"), ("a half disc of diameter {0}", "π × {1}² / 2")),
    "slant": ("a right triangle with legs {0} and {1}", "{0} × {1} / 2"),
    "bite": ("a quarter disc of radius {0}", "π × {0}² / 4"),
    "rounding": ("a square of side {0} less a quarter disc", "{0}² − π × {0}² / 4"),
}


@dataclass(frozen=True)
class AreaParameters:
    """With `corners_only`, no piece lies along a side."""

    pieces: Range
    corners_only: bool = False

    def __post_init__(self) -> None:
        require(self.pieces.low >= 1, "pieces must be at least 1.")
        require(not self.corners_only or self.pieces.high <= 4, "corners_only allows 4 pieces.")


@dataclass(frozen=True)
class _Rectangle(Annotation[Figure]):
    shape: CutRectangle

    def draw(self, diagram: Figure) -> None:
        corners = [*map(diagram.place, self.shape.corners)]
        diagram.line(*corners, corners[0], colour="brown", width=3)

    def words(self) -> str:
        added = sum(piece.is_added for piece in self.shape.pieces)
        counts = {"gap": len(self.shape.pieces) - added, "extra piece": added}
        found = listed(counted(count, noun) for noun, count in counts.items() if count)
        width, height = self.shape.size
        return f"Against the {width} by {height} rectangle, the shape has {found}."


@dataclass(frozen=True)
class _Measured(Annotation[Figure]):
    """A piece in colour, with the lengths that the question's picture does not give."""

    shape: CutRectangle
    piece: Piece
    colour: str

    def draw(self, diagram: Figure) -> None:
        piece, corner = self.piece, self.shape.corners[self.piece.place]
        outline = [*map(diagram.place, [*piece.curve(), *[corner] * piece.is_corner])]
        for _ in range(2):
            diagram.shade(outline, self.colour)
        diagram.line(*outline, outline[0], colour=self.colour, width=4)
        for side in _measured_along(self.shape)[piece]:
            ends = piece.path[0], piece.path[-1]
            start, end = (corner, ends[side == piece.place]) if piece.is_corner else ends
            outwards = 1j**side * (1j if piece.is_added else -1j)
            text = str(piece.length_on(side))
            diagram.length(diagram.place(start), diagram.place(end), text, outwards, self.colour)

    def words(self) -> str:
        piece = self.piece
        lengths = [
            f"{piece.length_on(side)} of the {SIDES[side]} side"
            for side in _measured_along(self.shape)[piece]
        ]
        taken = f", and takes up {' and '.join(lengths)}" * bool(lengths)
        return (
            f"The {self.colour} {'piece' if piece.is_added else 'gap'} is "
            f"{SHAPES[piece.kind][0].format(*piece.size)}{taken}."
        )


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
        width, height = shape.size
        work.say_one(
            "The shape is close to a rectangle, so I draw that and see where the two differ.",
            "Rather than cut the shape up, I outline the rectangle that it was made from.",
        )
        work.keep(_Rectangle(shape))
        work.show()
        total = Area(width * height)
        work.say(f"The rectangle's area is {width} × {height} = {total}.")
        for n, piece in enumerate(shape.pieces):
            work.say(f"I {work.pick('colour', 'shade', 'measure')} {_where(shape, piece)}.")
            work.keep(_Measured(shape, piece, step_colour(n)))
            work.show()
            work.say(*(_remainder(shape, piece, side) for side in _measured_along(shape)[piece]))
            if not piece.is_corner and piece.kind not in ("slot", "tab"):
                name, (length, depth) = "radius" if piece.kind in ROUND else "height", piece.size
                work.say(f"Its {name} is {length} / 2 = {depth}.")
            work.say(f"Its area is {SHAPES[piece.kind][1].format(*piece.size)} = {piece.area}.")
            area = f"({piece.area})" if piece.kind == "rounding" else piece.area
            after = total + piece.area if piece.is_added else total - piece.area
            verb, sign = ("Adding it", "+") if piece.is_added else ("Taking it away", "−")
            change = f"{total} {sign} {area}"
            work.say(f"{verb} gives {change}{f' = {after}' * (change != str(after))}.")
            total = after
        work.say(f"Nothing else differs from the rectangle, so the area is {total}.")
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


def _measured_along(shape: CutRectangle) -> dict[Piece, list[int]]:
    assert shape.measured_along is not None
    return shape.measured_along


def _where(shape: CutRectangle, piece: Piece) -> str:
    if piece.is_corner:
        return f"the gap at the {CORNERS[piece.place]} corner"
    row = [it for it in shape.on(piece.place) if not it.is_corner]
    number = f", number {row.index(piece) + 1} going anticlockwise along it" * (len(row) > 1)
    return f"the {'piece on' if piece.is_added else 'gap in'} the {SIDES[piece.place]} side{number}"


def _remainder(shape: CutRectangle, piece: Piece, side: int) -> str:
    known = [round(abs(end - start)) for start, end in shape.straights(side)]
    known += [other.length_on(side) for other in shape.on(side) if other != piece]
    return (
        f"It has what is left of the {SIDES[side]} side, "
        f"{' − '.join(map(str, [shape.size[side % 2], *known]))} = {piece.length_on(side)}."
    )


def _draw(shape: CutRectangle, style: Style) -> Figure:
    outline = [
        at for it in shape.around() for at in (it.curve() if isinstance(it, Piece) else [it])
    ]
    low = span([*outline, 0])[0] - 0.09 * max(shape.size) * (1 + 1j)
    figure = Figure(style, _side(len(shape.pieces)), {}, [*outline, *shape.corners, low])
    place, (width, height) = figure.place, shape.size
    figure.body([*map(place, outline)])
    figure.dimension(place(1j * low.imag), place(width + 1j * low.imag), str(width), -1j)
    figure.dimension(place(low.real), place(low.real + 1j * height), str(height), -1)

    def label(start: complex, end: complex, towards: complex) -> None:
        figure.length(place(start), place(end), str(round(abs(end - start))), towards)

    for piece, sides in _measured_along(shape).items():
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
