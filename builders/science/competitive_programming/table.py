"""A dynamic programming table, filled a stage a picture. Tasks draw from it, and readers check it.

An entry depends only on the problem and on entries of earlier stages, so a thought can give its
working from what is already drawn. The picture then writes the result.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from PIL.Image import Image

from zebra_cot.builders.drawing import Box, Style
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.science.graph_algorithms.graph import FONT_SIZE
from zebra_cot.builders.task import StepState

ENTRY_SIZE = 20
# Half the size of an entry's box, which holds three digits.
ENTRY_HALF = 24 + 13j
MAX_ENTRY = 999


class Number(NamedTuple):
    """A number as it is printed, centred on `at`."""

    at: complex
    value: int
    size: int = ENTRY_SIZE
    bold: bool = True


class Table(ABC):
    """Stage 0 is the problem's picture, and stage k writes the entries in `stages[k - 1]`.

    Positions are in units of which the picture is `extent` wide.
    """

    extent: float
    entries: dict[Any, Number]
    stages: Sequence[Sequence[Any]]

    @property
    @abstractmethod
    def optimum(self) -> int: ...

    @abstractmethod
    def givens(self, stage: int) -> list[Number]:
        """The problem's own numbers."""

    @abstractmethod
    def paint(self, scene: Scene2D, stage: int) -> None:
        """Add all but the givens and the entries."""

    @abstractmethod
    def words(self, stage: int) -> str: ...

    def shows_optimum(self, stage: int) -> bool:
        return stage == len(self.stages)

    def written(self, stage: int) -> list[Any]:
        return [key for keys in self.stages[:stage] for key in keys]

    def value(self, key: Any) -> int:
        return self.entries[key].value


@dataclass(frozen=True)
class Filled(StepState):
    """A table as far as `stage`, with that stage's entries in yellow."""

    table: Table
    stage: int

    def draw(self, style: Style) -> Image:
        table, scene, theme = self.table, Scene2D(style), style.theme
        table.paint(scene, self.stage)
        numbers = table.givens(self.stage)
        for key in table.written(self.stage):
            is_new = key in table.stages[self.stage - 1]
            fill = theme.tint("yellow") if is_new else theme.cell
            scene.rectangle(box(table.entries[key].at, ENTRY_HALF), fill, theme.line)
            numbers.append(table.entries[key])
        for at, value, size, bold in numbers:
            scene.text(at, str(value), size, anchor="mm", bold=bold)
        return scene.view((0, 0, table.extent, table.extent)).canvas.image

    def words(self) -> str:
        return self.table.words(self.stage)

    def answer(self) -> str | None:
        return str(self.table.optimum) if self.table.shows_optimum(self.stage) else None


def box(centre: complex, half: complex) -> Box:
    low, high = centre - half, centre + half
    return low.real, low.imag, high.real, high.imag


def label(scene: Scene2D, at: complex, text: object, *, bold: bool = False) -> None:
    """Text on the bare paper."""
    scene.text(at, str(text), FONT_SIZE, scene.style.theme.ink, anchor="mm", bold=bold)
