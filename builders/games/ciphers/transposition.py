"""Transposition ciphers: letters are written into a frame in one order and read in another."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style
from zebra_cot.builders.drawing import size_for_text
from zebra_cot.builders.games.ciphers.base import FILLER, CipherTask, compact
from zebra_cot.builders.games.ciphers.frames import Frame, FrameStep, Route, numbered
from zebra_cot.builders.games.ciphers.picture import size_for_tiles, strip
from zebra_cot.builders.wording import pick, sentences

# A picture reads out whole segments, up to this many letters.
LETTERS_READ = 28


class Transposition(CipherTask):
    max_level = None
    # Whether the places are counted on an empty frame, where arithmetic does not give them.
    starts_empty: ClassVar[bool] = False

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

    def size_for(self, key: State, length: int) -> int:
        return max(size_for_text(self.frame(key, length).font), size_for_tiles(strip("", length)))

    def encipher(self, state: State, letters: str) -> str:
        return "".join(letters[i] for i in self.frame(state, len(letters)).cipher.indices)

    def answer(self, state: State) -> str:
        letters = self.letters(state)
        if not self.deciphers:
            return self.encipher(state, letters)
        text = _placed(letters, self.frame(state, len(letters)).cipher)
        return text.rstrip(FILLER) if state.get("padded") else text

    def step_states(self, state: State) -> Sequence[FrameStep]:
        letters = self.letters(state)
        frame = self.frame(state, len(letters))
        into, out = (frame.cipher, frame.plain) if self.deciphers else (frame.plain, frame.cipher)
        empty, count = FrameStep(frame, into, out, _placed(letters, into), 0), len(into.segments)
        # The full frame already reveals the answer, before the pictures that read it out.
        full = replace(empty, written=count, solution=self.answer(state))
        filling = (replace(empty, written=n) for n in range(0 if self.starts_empty else 1, count))
        return [*filling, full, *(replace(full, read=batch) for batch in _batches(out))]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        states = self.step_states(state)
        steps = StepRecorder(rng, self.plan(state, len(states[0].letters), rng))
        for step in states:
            if step.read:
                steps.say(_read(step))
            elif step.written:
                steps.say(_write(rng, step))
            steps.show(step.picture(style), step)
            if not step.written:
                verb = pick(rng, "cut", "split")
                steps.say(
                    f"The ciphertext lists the {step.into.noun}s one after another, so I {verb} "
                    "it into pieces of those lengths."
                )
        answer = self.answer(state)
        is_padded = len(answer) < len(states[0].letters)
        joined = "Joined, and without the padding" if is_padded else "Joined"
        steps.say(f"{joined}, the {states[0].out.noun}s give {answer}.")
        cipher, rules = self.rules(state)
        form = self.answer_form(state.get("padded", False))
        question = sentences(self.request(rng, cipher, self.given(state)), rules, form)
        return steps.explanation(question)


def _placed(letters: str, route: Route) -> str:
    """The letters in plaintext order, after they are written along `route`."""
    return "".join(letter for _, letter in sorted(zip(route.indices, letters, strict=True)))


def _batches(route: Route) -> Iterator[range]:
    start, letters = 0, 0
    for number, segment in enumerate(route.segments):
        if letters and letters + len(segment) > LETTERS_READ:
            yield range(start, number)
            start, letters = number, 0
        letters += len(segment)
    yield range(start, len(route.segments))


def _write(rng: Random, step: FrameStep) -> str:
    """It says how many letters go where. Only the picture shows which they are."""
    route, number = step.into, step.written
    group = route.segments[number - 1]
    which = "first" if number == 1 else "last" if number == len(route.segments) else "next"
    amount = f"{len(group)} letters" if group[1:] else "letter"
    manner = f", {route.manner}" if group[1:] and number == 1 else ""
    return pick(
        rng,
        f"{route.noun.capitalize()} {number} takes the {which} {amount}{manner}.",
        f"I write the {which} {amount} into {route.noun} {number}{manner}.",
    )


def _read(step: FrameStep) -> str:
    route, which = step.out, numbered(step.out.noun, [n + 1 for n in step.read])
    if step.read.start:
        return f"I go on with {which}."
    start = f", starting with {which}" if step.read.stop < len(route.segments) else ""
    return f"The frame is full. I read it {route.noun} by {route.noun}, each {route.manner}{start}."
