"""What the geometry tasks share: named points, and a figure drawn from a problem's state."""

import cmath
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import tau
from random import Random
from typing import Any

from zebra_cot.builders import State, Style, Task
from zebra_cot.builders.drawing.colours import INK
from zebra_cot.builders.drawing.marks import Mark
from zebra_cot.builders.science.diagram import Diagram, fit
from zebra_cot.builders.wording import pick

# I and O look like digits, and X like the unknown.
LETTERS = "ABCDEFGHJKLMNPQRSTUVWYZ"
# The room that a figure leaves on each side of its sheet, for the outermost labels.
MARGIN = 36


class GeometryTask(Task):
    config = "geometry"
    max_level = None

    @abstractmethod
    def invariants(self, state: State) -> Any:
        """The numbers that determine the figure, up to rotation, reflection and relettering."""

    def identity(self, state: State) -> Any:
        return [self.name, self.invariants(state)]


def split(name: str) -> list[str]:
    """The points in the name of a segment, angle or polygon, as in "AB2C"."""
    return re.findall(r"[A-Z]\d*", name)


def name_points(rng: Random, points: Iterable[complex]) -> dict[complex, str]:
    """Successive letters from a random one on. After the last come A2, B2 and so on."""
    distinct = list(dict.fromkeys(points))
    first = rng.randint(0, max(0, len(LETTERS) - len(distinct)))
    turns = (divmod(first + n, len(LETTERS)) for n in range(len(distinct)))
    names = (f"{LETTERS[letter]}{turn + 1 if turn else ''}" for turn, letter in turns)
    return dict(zip(distinct, names, strict=True))


def make_state(
    structure: str, problem: State, names: Mapping[complex, str], givens: State, asked: str
) -> State:
    """Two points in `givens` or `asked` name a length, and three an angle."""
    return {
        "structure": structure,
        "problem": problem,
        "points": {name: [round(at.real, 9), round(at.imag, 9)] for at, name in names.items()},
        "givens": givens,
        "asked": asked,
        "letters": LETTERS[:10],
    }


def points_of(state: State) -> dict[str, complex]:
    return {name: complex(*point) for name, point in state["points"].items()}


def ask_for_angle(rng: Random, name: str) -> str:
    return pick(
        rng,
        f"Find x, the size of ∠{name}, in degrees.",
        f"How many degrees is ∠{name}, marked x?",
        f"Work out the angle x = ∠{name}. Give it in degrees.",
    )


class Figure(Diagram):
    """A diagram whose points have names. They fill the sheet, along with those of `extent`."""

    def __init__(
        self, style: Style, side: int, points: Mapping[str, complex], extent: Sequence[complex] = ()
    ) -> None:
        super().__init__(style, side)
        room = (side - 2 * MARGIN) * (1 + 1j)
        self.place = fit([*points.values(), *extent], side * (0.5 + 0.5j), room)
        self.points = {name: self.place(point) for name, point in points.items()}
        self.given_marks: dict[str, list[Mark]] = {}
        self._neighbours: dict[str, set[str]] = defaultdict(set)

    def at(self, name: str) -> list[complex]:
        return [self.points[point] for point in split(name)]

    def join(self, *paths: str) -> None:
        for start, end in (pair for path in paths for pair in pairwise(split(path))):
            if end not in self._neighbours[start]:
                self.line(*self.at(start + end))
                self._neighbours[start].add(end)
                self._neighbours[end].add(start)

    def letter(self, names: Iterable[str], colour: str = INK) -> None:
        """Each name goes in the widest gap between the lines that meet at its point."""
        for name in names:
            point = self.points[name]
            ways = sorted(cmath.phase(self.points[n] - point) for n in self._neighbours[name]) or [
                0
            ]
            gap, start = max((b - a, a) for a, b in pairwise([*ways, ways[0] + tau]))
            self.dot(point, colour, 3)
            self.label(point, name, cmath.rect(1, start + gap / 2), colour)

    def mark_angle(self, name: str, text: str = "", colour: str = INK) -> None:
        start, vertex, end = self.at(name)
        self.angle(start, vertex, end, text, colour)

    def mark_given_angles(self, state: State) -> None:
        for name, degrees in state["givens"].items():
            with self.layer() as self.given_marks[name]:
                self.mark_angle(name, f"{degrees}°")
        self.mark_angle(state["asked"], "x", "red")
