"""The frame of a transposition cipher, and the pictures in which it is filled and read."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Point, Style
from zebra_cot.builders.games.ciphers.picture import (
    CURRENT,
    EMPTY,
    FONT_SHARE,
    RESULT,
    CipherStep,
    Tile,
    draw_tiles,
    strip,
)
from zebra_cot.builders.wording import capital, listed

MAX_FONT, LABEL_SIZE = 24, 16
PREPOSITIONS = {"row": "in", "column": "in", "rail": "on", "place": "at"}


@dataclass(frozen=True)
class Route:
    """An order of visiting a frame, in segments such as rows. Each holds plaintext indices.

    `across` names what tells the letters of one segment apart, and `numbers` gives it for each
    index: the letters of a row differ in their column.
    """

    noun: str
    manner: str
    segments: Sequence[Sequence[int]]
    across: str
    numbers: Sequence[int]

    @property
    def indices(self) -> list[int]:
        return [i for segment in self.segments for i in segment]


@dataclass(frozen=True)
class Frame:
    plain: Route
    cipher: Route
    centres: Sequence[Point]
    tile_side: float
    labels: Sequence[tuple[Point, str]]
    # A line drawn under the tiles, where their positions alone would not show their order.
    guide: Sequence[Point] = ()

    @property
    def font(self) -> float:
        return min(MAX_FONT, self.tile_side * FONT_SHARE)


@dataclass(frozen=True)
class FrameStep(CipherStep):
    """The first `written` segments of `into` hold their letters, and `read` of `out` is read out.

    `letters` is the full frame's, by plaintext index.
    """

    frame: Frame
    into: Route
    out: Route
    letters: str
    written: int
    read: range = range(0)
    solution: str | None = None

    def spelled(self, segment: Sequence[int]) -> str:
        return "".join(self.letters[i] for i in segment)

    def words(self) -> str:
        into, out = self.into, self.out
        if self.read:
            texts = listed(self.spelled(out.segments[n]) for n in self.read)
            verb = "read" if len(self.read) > 1 else "reads"
            return f"{capital(numbered(out.noun, [n + 1 for n in self.read]))} {verb} {texts}."
        if not self.written:
            return f"The {into.noun}s have {listed(map(len, into.segments))} places."
        segment = into.segments[self.written - 1]
        places = numbered(into.across, [into.numbers[i] for i in segment])
        letters, at = listed(self.spelled(segment)), PREPOSITIONS[into.across]
        return f"{capital(into.noun)} {self.written} has {letters} {at} {places}."

    def answer(self) -> str | None:
        return self.solution

    def tiles(self) -> list[Tile]:
        frame, written = self.frame, self.into.segments[: self.written]
        shown = {i for segment in written for i in segment}
        if self.read:
            fills = {self.out.segments[n][0]: RESULT for n in self.read}
        else:
            fills = dict.fromkeys(written[-1] if written else (), CURRENT)
        tiles = [
            Tile(
                f"place {i + 1} of the frame",
                centre,
                frame.tile_side,
                frame.font,
                self.letters[i] if i in shown else EMPTY,
                fills.get(i),
            )
            for i, centre in enumerate(frame.centres)
        ]
        before = sum(map(len, self.out.segments[: self.read.start]))
        output = "".join(map(self.spelled, self.out.segments[: self.read.stop]))
        return tiles + strip(output, len(self.letters), current=range(before, len(output)))

    def picture(self, style: Style) -> Image:
        canvas, frame = Canvas(style), self.frame
        if frame.guide:
            canvas.line(frame.guide, style.theme.line, 2)
        for number in self.read:
            points = [frame.centres[i] for i in self.out.segments[number]]
            canvas.line(points, COLOURS["green"], min(5, frame.tile_side / 5))
        draw_tiles(canvas, self.tiles())
        for at, text in frame.labels:
            canvas.text(at, text, min(LABEL_SIZE, frame.font))
        return canvas.image


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """As in "row 2", "rows 1 to 4" and "rails 1, 2, 3 and 2"."""
    is_run = len(numbers) > 2 and list(numbers) == list(range(numbers[0], numbers[-1] + 1))
    which = f"{numbers[0]} to {numbers[-1]}" if is_run else listed(numbers)
    return f"{noun}{'s' * (len(numbers) > 1)} {which}"
