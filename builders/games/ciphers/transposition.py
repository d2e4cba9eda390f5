"""Transposition ciphers: letters are written into a frame in one order and read in another."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style
from zebra_cot.builders.drawing import COLOURS, Canvas, Point
from zebra_cot.builders.games.ciphers.base import FILLER, CipherTask, compact
from zebra_cot.builders.games.ciphers.picture import (
    CURRENT,
    RESULT,
    RESULT_LINE,
    SOURCE_LINE,
    text_line,
    tile,
)
from zebra_cot.builders.wording import listed, pick, sentences


@dataclass(frozen=True)
class Route:
    """An order of visiting a frame, in segments such as rows. Each holds plaintext indices."""

    noun: str
    manner: str
    segments: Sequence[Sequence[int]]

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


class Transposition(CipherTask):
    @abstractmethod
    def frame(self, state: State, length: int) -> Frame:
        """The frame for `length` letters, including fillers."""

    @abstractmethod
    def rules(self, state: State) -> tuple[str, str]:
        """The cipher's name with its key, and how it enciphers."""

    @abstractmethod
    def plan(self, state: State, length: int, rng: Random) -> str:
        """The thought that explains the frame's dimensions."""

    def letters(self, state: State) -> str:
        """The letters that are written into the frame."""
        return compact(self.given(state))

    def encipher(self, state: State, letters: str) -> str:
        return "".join(letters[i] for i in self.frame(state, len(letters)).cipher.indices)

    def answer(self, state: State) -> str:
        letters = self.letters(state)
        if not self.deciphers:
            return self.encipher(state, letters)
        indices = self.frame(state, len(letters)).cipher.indices
        text = "".join(letter for _, letter in sorted(zip(indices, letters, strict=True)))
        return text.rstrip(FILLER) if state.get("padded") else text

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        letters = self.letters(state)
        frame = self.frame(state, len(letters))
        into, out = (frame.cipher, frame.plain) if self.deciphers else (frame.plain, frame.cipher)
        painter = _Painter(style, frame, into, dict(zip(into.indices, letters, strict=True)))
        steps = StepRecorder(rng, self.plan(state, len(letters), rng))
        if self.deciphers:
            steps.show(painter.writing(0))
            steps.say(_cut(rng, into, painter.groups(into)))
        for number, group in enumerate(painter.groups(into), 1):
            steps.say(_write(rng, into, number, group))
            # The full frame already reveals the answer, before the picture that reads it out.
            is_full = number == len(into.segments)
            steps.show(painter.writing(number), reveals=is_full)
            lead = pick(rng, f"So far the {out.noun}s hold", f"The {out.noun}s now hold")
            steps.say("" if is_full else f"{lead} {' '.join(painter.groups(out, number))}.")
        steps.say(f"The frame is full. I read it {out.noun} by {out.noun}, each {out.manner}.")
        steps.show(painter.reading(out))
        steps.say(self._closing(state, out, painter.groups(out)))

        cipher, rules = self.rules(state)
        form = self.answer_form(state.get("padded", False))
        question = sentences(self.request(rng, cipher, self.given(state)), rules, form)
        return steps.explanation(question)

    def _closing(self, state: State, path: Route, groups: Sequence[str]) -> str:
        answer = self.answer(state)
        joined = "Joined" if answer == "".join(groups) else "Joined, and without the padding"
        return f"The {path.noun}s read {listed(groups)}. {joined}, they give {answer}."


def _cut(rng: Random, path: Route, groups: Sequence[str]) -> str:
    return (
        f"The {path.noun}s have {listed(map(len, groups))} places. The ciphertext lists them one "
        f"after another, so I {pick(rng, 'cut', 'split')} it into pieces of those lengths."
    )


def _write(rng: Random, path: Route, number: int, group: str) -> str:
    which = "first" if number == 1 else "last" if number == len(path.segments) else "next"
    amount = f"{len(group)} letters" if group[1:] else "letter"
    manner = f", {path.manner}" if group[1:] and number == 1 else ""
    return pick(
        rng,
        f"{path.noun.capitalize()} {number} takes the {which} {amount}, {group}{manner}.",
        f"I write the {which} {amount}, {group}, into {path.noun} {number}{manner}.",
    )


@dataclass(frozen=True)
class _Painter:
    style: Style
    frame: Frame
    into: Route
    letters: dict[int, str]

    def groups(self, path: Route, count: int | None = None) -> list[str]:
        """Each segment's letters, with a dot for any not yet written after `count` steps."""
        written = {i for segment in self.into.segments[:count] for i in segment}
        return [
            "".join(self.letters[i] if i in written else "·" for i in segment)
            for segment in path.segments
        ]

    def writing(self, count: int) -> Image:
        """The frame with its first `count` segments written."""
        written = self.into.segments[:count]
        canvas = Canvas(self.style)
        if self.frame.guide:
            canvas.line(self.frame.guide, self.style.theme.line, 2)
        self._tiles(canvas, [p for part in written for p in part], written[-1] if count else ())
        groups = self.groups(self.into)
        text_line(canvas, SOURCE_LINE, groups if count else ["".join(groups)], [count - 1])
        canvas.caption(f"Write {self.into.noun} {count}" if count else "The empty frame")
        return canvas.image

    def reading(self, path: Route) -> Image:
        canvas = Canvas(self.style)
        for segment in path.segments:
            canvas.line([self.frame.centres[i] for i in segment], COLOURS["green"], 5)
        self._tiles(canvas, path.indices, (), [segment[0] for segment in path.segments])
        text_line(canvas, RESULT_LINE, self.groups(path))
        canvas.caption(f"Read each {path.noun} from its green tile")
        return canvas.image

    def _tiles(
        self,
        canvas: Canvas,
        written: Collection[int],
        current: Collection[int],
        starts: Collection[int] = (),
    ) -> None:
        for i, centre in enumerate(self.frame.centres):
            fill = CURRENT if i in current else RESULT if i in starts else None
            letter = self.letters[i] if i in written else ""
            tile(canvas, centre, self.frame.tile_side, letter, fill)
        for at, text in self.frame.labels:
            canvas.text(at, text, 15)
