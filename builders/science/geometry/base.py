"""What the geometry tasks share: lettered figures, whose givens are drawn from their state."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Task
from zebra_cot.builders.drawing.colours import INK
from zebra_cot.builders.drawing.marks import Mark
from zebra_cot.builders.drawing.plane import polar, unit
from zebra_cot.builders.science.solution import Solution

# Figures are built with the first row of letters, and shown with any. O is always the centre.
ALPHABETS = ("ABCDEFGHJK", "PQRSTUVWYZ", "KLMNPQRSTU", "DEFGHJKLMN")
# An "A" that opens a sentence, before a word, is the article.
POINT_NAMES = re.compile(r"(?!(?:^|(?<=[.?] ))A [a-z])\b[A-HJKO]{1,4}\b")


class GeometryTask(Task):
    config = "geometry"

    @abstractmethod
    def invariants(self, state: State) -> Any:
        """The numbers that determine the figure, up to rotation, reflection and relettering."""

    def identity(self, state: State) -> Any:
        return [self.name, self.invariants(state)]


def make_state(
    rng: Random,
    problem: Mapping[str, Any],
    points: Mapping[str, complex],
    givens: Mapping[str, int],
    asked: str,
    tilt: float = 0,
) -> State:
    """A state, with the figure rotated by `tilt` degrees and mirrored half of the time.

    Two letters in `givens` or `asked` name a length, and three an angle.
    """
    mirror = rng.choice((1, -1))
    turned = {name: point * polar(tilt) for name, point in points.items()}
    return {
        "problem": dict(problem),
        "points": {n: [round(mirror * p.real, 9), round(p.imag, 9)] for n, p in turned.items()},
        "givens": dict(givens),
        "asked": asked,
        "letters": rng.choice(ALPHABETS),
    }


@dataclass(kw_only=True)
class Construction(Solution):
    """A solution whose points are named by letters. No sentence may start with the point A."""

    state: State

    def __post_init__(self) -> None:
        self.points = {name: complex(*point) for name, point in self.state["points"].items()}
        self._given_marks: dict[str, list[Mark]] = {}
        self._middle = sum(self.points.values()) / len(self.points)

    def at(self, names: Iterable[str]) -> list[complex]:
        return [self.points[name] for name in names]

    def join(self, *paths: str) -> None:
        for path in paths:
            self.line(*self.at(path))

    def letter(self, names: Iterable[str], colour: str = INK) -> None:
        for name in names:
            point = self.points[name]
            self.dot(point, colour, 3)
            self.label(point, self._relettered(name), point - self._middle or 1j, colour)

    def mark(self, name: str, value: object = "", colour: str = INK) -> None:
        """Write a value on an angle or a segment."""
        if len(name) == 3:
            start, vertex, end = self.at(name)
            text = f"{value}°" if isinstance(value, int) else str(value)
            self.angle(start, vertex, end, text, colour)
        else:
            start, end = self.at(name)
            outwards = (start + end) / 2 - self._middle
            self.length(start, end, str(value), outwards or unit(end - start) * 1j, colour)

    def mark_givens(self) -> None:
        for name, value in [*self.state["givens"].items(), (self.state["asked"], "x")]:
            with self.layer() as self._given_marks[name]:
                self.mark(name, value, "red" if value == "x" else INK)

    def unmark(self, *names: str) -> None:
        """Erase givens that a new line has split, since they would seem to label one part."""
        for name in names:
            self.erase(self._given_marks[name])

    def parallel(self, *segments: str, at: float = 0.5, colour: str = INK) -> None:
        for segment in segments:
            start, end = self.at(segment)
            self.chevron(start, end, at, colour)

    def ask_for_angle(self) -> str:
        name = self.state["asked"]
        return self.pick(
            f"Find x, the size of ∠{name}, in degrees.",
            f"How many degrees is ∠{name}, marked x?",
            f"Work out the angle x = ∠{name}. Give it in degrees.",
        )

    def explanation(self) -> Explanation:
        self.question = self._relettered(self.question)
        self.thoughts = [self._relettered(thought) for thought in self.thoughts]
        return super().explanation()

    def _relettered(self, text: str) -> str:
        letters = str.maketrans(ALPHABETS[0], self.state["letters"])
        return POINT_NAMES.sub(lambda name: name[0].translate(letters), text)
