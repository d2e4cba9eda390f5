"""The 5 by 5 key square of the Polybius and Playfair ciphers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from string import ascii_uppercase

from PIL.Image import Image

from zebra_cot.builders.drawing import Canvas, Cell, Colour, Grid, Style, readable_on
from zebra_cot.builders.games.ciphers.base import compact
from zebra_cot.builders.games.ciphers.picture import CURRENT
from zebra_cot.builders.wording import listed, pick, sentences

SIDE = 5
AREA = (96, 100, 416, 420)


def j_to_i(text: str) -> str:
    return text.replace("J", "I")


@dataclass(frozen=True)
class Square:
    """The keyword's distinct letters, then the rest of the alphabet. The keyword may be empty."""

    keyword: str

    @cached_property
    def head(self) -> str:
        return "".join(dict.fromkeys(j_to_i(compact(self.keyword))))

    @cached_property
    def letters(self) -> str:
        return "".join(dict.fromkeys(self.head + j_to_i(ascii_uppercase)))

    def cell(self, letter: str) -> Cell:
        return divmod(self.letters.index(letter), SIDE)

    def letter(self, row: int, column: int) -> str:
        """Indices wrap around at the edges."""
        return self.letters[row % SIDE * SIDE + column % SIDE]

    @property
    def rule(self) -> str:
        content = "the alphabet in order"
        if self.keyword:
            content = "the keyword, skipping repeated letters, and then the rest of the alphabet"
        return f"J counts as I throughout. The 5 by 5 square is filled row by row with {content}."

    def reasoning(self, rng: Random) -> str:
        start = pick(rng, "First I need the square.", "I begin with the square.")
        if not self.keyword:
            return f"{start} With no keyword it is the alphabet without J, five letters to a row."
        word = j_to_i(compact(self.keyword))
        repeats = [letter for letter in self.head if word.count(letter) > 1]
        return sentences(
            start,
            "The keyword's J becomes I." if "J" in self.keyword else "",
            f"The keyword repeats {listed(repeats)}, so it shrinks to {self.head}."
            if repeats
            else f"No letter of {word} repeats, so all of it goes in.",
            f"The unused letters follow: {self.letters[len(self.head) :]}.",
        )

    def read_out(self) -> str:
        rows = (self.letters[start : start + SIDE] for start in range(0, SIDE * SIDE, SIDE))
        return f"The rows are {listed(rows)}."


class SquarePainter:
    def __init__(self, square: Square, style: Style) -> None:
        self._square, self._style = square, style
        self.grid = Grid.fit(style, SIDE, SIDE, AREA)

    def opening(self) -> Image:
        square = self._square
        caption = f"The square for {square.keyword}" if square.keyword else "The square"
        return self.canvas(caption, dict.fromkeys(map(square.cell, square.head), CURRENT)).image

    def canvas(self, caption: str, tints: Mapping[Cell, Colour]) -> Canvas:
        canvas, grid = Canvas(self._style), self.grid
        for cell in grid.cells():
            fill = tints.get(cell, self._style.theme.cell)
            grid.fill(canvas, cell, fill)
            letter = self._square.letter(*cell)
            canvas.text(grid.centre(cell), letter, 28, readable_on(fill), bold=True)
        grid.rule(canvas)
        grid.label(canvas)
        canvas.caption(caption)
        return canvas
