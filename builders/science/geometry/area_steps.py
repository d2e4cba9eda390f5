"""The steps of `composite_area`: the rectangle, and then one piece at a time."""

from dataclasses import dataclass

from zebra_cot.builders.drawing.plane import rectangle
from zebra_cot.builders.science.diagram import span, step_colour
from zebra_cot.builders.science.geometry.base import Figure
from zebra_cot.builders.science.geometry.cut_rectangles import ROUND, CutRectangle, Piece
from zebra_cot.builders.science.geometry.exact import Area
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
# How far a highlight reaches beyond a side or a piece, in canvas units. It takes in their labels.
HIGHLIGHT = 28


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
class _Tint(Annotation[Figure]):
    """Shades the rectangle, while its area is worked out."""

    shape: CutRectangle

    def draw(self, diagram: Figure) -> None:
        diagram.shade([*map(diagram.place, self.shape.corners)], "brown")

    def words(self) -> str:
        return ""


@dataclass(frozen=True)
class _Coloured(Annotation[Figure]):
    """A piece in colour. Its words have letters for the lengths that are not given."""

    shape: CutRectangle
    piece: Piece
    colour: str

    def draw(self, diagram: Figure) -> None:
        outline = _outline(diagram, self.shape, self.piece)
        for _ in range(2):
            diagram.shade(outline, self.colour)
        diagram.line(*outline, outline[0], colour=self.colour, width=4)

    def words(self) -> str:
        piece = self.piece
        sizes: list[int | str] = list(piece.size)
        for side in self.shape.sides_for(piece):
            sizes[_axis(piece, side)] = _letter(piece, side)
        return (
            f"The {self.colour} {'piece' if piece.is_added else 'gap'} is "
            f"{SHAPES[piece.kind][0].format(*sizes)}."
        )


@dataclass(frozen=True)
class _Highlight(Annotation[Figure]):
    """The lengths that give a piece's size: those along its sides, or else its own."""

    shape: CutRectangle
    piece: Piece
    colour: str

    def draw(self, diagram: Figure) -> None:
        corners, sides = [*map(diagram.place, self.shape.corners)], self.shape.sides_for(self.piece)
        parts = [[corners[side], corners[(side + 1) % 4]] for side in sides]
        for points in parts or [_outline(diagram, self.shape, self.piece)]:
            low, size = span(points)
            foot = low + size.real / 2 - 1j * HIGHLIGHT
            box = rectangle(foot, size.real + 2 * HIGHLIGHT, size.imag + 2 * HIGHLIGHT)
            diagram.shade(box, "yellow")
        for side in sides:
            _label(diagram, self.shape, self.piece, side, _letter(self.piece, side), self.colour)

    def words(self) -> str:
        shape, piece = self.shape, self.piece
        return sentences(
            *(
                f"The {SIDES[side]} side, of {shape.size[side % 2]}, is made up of "
                f"{listed([_letter(piece, side), *_known_lengths(shape, piece, side)])}."
                for side in shape.sides_for(piece)
            )
        )


@dataclass(frozen=True)
class _Length(Annotation[Figure]):
    """How much of a side a piece takes up, once that has been worked out."""

    shape: CutRectangle
    piece: Piece
    side: int
    colour: str

    def draw(self, diagram: Figure) -> None:
        text = str(self.piece.length_on(self.side))
        _label(diagram, self.shape, self.piece, self.side, text, self.colour)

    def words(self) -> str:
        return (
            f"The length found on the {SIDES[self.side]} side is marked "
            f"{self.piece.length_on(self.side)}."
        )


def work_out(work: Solution, shape: CutRectangle) -> None:
    width, height = shape.size
    work.say_one(
        "The shape is close to a rectangle, so I draw that and see where the two differ.",
        "Rather than cut the shape up, I outline the rectangle that it was made from.",
    )
    work.keep(_Rectangle(shape))
    work.show(_Tint(shape))
    total = Area(width * height)
    work.say(f"The rectangle's area is {width} × {height} = {total}.")
    for n, piece in enumerate(shape.pieces):
        _measure(work, shape, piece, step_colour(n))
        area = f"({piece.area})" if piece.kind == "rounding" else piece.area
        after = total + piece.area if piece.is_added else total - piece.area
        verb, sign = ("Adding it", "+") if piece.is_added else ("Taking it away", "−")
        change = f"{total} {sign} {area}"
        work.say(f"{verb} gives {change}{f' = {after}' * (change != str(after))}.")
        total = after
    work.say(f"Nothing else differs from the rectangle, so the area is {total}.")


def _measure(work: Solution, shape: CutRectangle, piece: Piece, colour: str) -> None:
    sides = shape.sides_for(piece)
    work.say(f"I {work.pick('colour', 'shade')} {_where(shape, piece)}.")
    if sides:
        names = f"{listed(SIDES[side] for side in sides)} side{'s' * (len(sides) > 1)}"
        work.say(f"Its size is not given, so I mark the lengths along the {names}.")
    work.keep(_Coloured(shape, piece, colour))
    work.show(_Highlight(shape, piece, colour))
    for side in sides:
        rest = " − ".join(map(str, [shape.size[side % 2], *_known_lengths(shape, piece, side)]))
        letter, length = _letter(piece, side), piece.length_on(side)
        work.say(f"From the {SIDES[side]} side, {letter} = {rest} = {length}.")
        work.keep(_Length(shape, piece, side, colour))
    noun = "piece" if piece.is_added else "gap"
    if not piece.is_corner and piece.kind not in ("slot", "tab"):
        name, (length, depth) = "radius" if piece.kind in ROUND else "height", piece.size
        work.say(f"The {noun}'s {name} is {length} / 2 = {depth}.")
    work.say(f"The {noun}'s area is {SHAPES[piece.kind][1].format(*piece.size)} = {piece.area}.")


def _where(shape: CutRectangle, piece: Piece) -> str:
    if piece.is_corner:
        return f"the gap at the {CORNERS[piece.place]} corner"
    row = [it for it in shape.on(piece.place) if not it.is_corner]
    number = f", number {row.index(piece) + 1} going anticlockwise along it" * (len(row) > 1)
    return f"the {'piece on' if piece.is_added else 'gap in'} the {SIDES[piece.place]} side{number}"


def _axis(piece: Piece, side: int) -> int:
    """Which of a piece's sizes a side gives. Only a slant has two that are not given."""
    return side % 2 if piece.kind == "slant" else 0


def _letter(piece: Piece, side: int) -> str:
    return "xy"[_axis(piece, side)]


def _known_lengths(shape: CutRectangle, piece: Piece, side: int) -> list[int]:
    straights = [round(abs(end - start)) for start, end in shape.straights(side)]
    return straights + [other.length_on(side) for other in shape.on(side) if other != piece]


def _outline(diagram: Figure, shape: CutRectangle, piece: Piece) -> list[complex]:
    return [*map(diagram.place, [*piece.curve(), *[shape.corners[piece.place]] * piece.is_corner])]


def _label(
    diagram: Figure, shape: CutRectangle, piece: Piece, side: int, text: str, colour: str
) -> None:
    ends = piece.path[0], piece.path[-1]
    start, end = (
        (shape.corners[piece.place], ends[side == piece.place]) if piece.is_corner else ends
    )
    outwards = 1j**side * (1j if piece.is_added else -1j)
    diagram.length(diagram.place(start), diagram.place(end), text, outwards, colour)
