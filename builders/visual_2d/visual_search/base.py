"""What the search tasks share: look-alikes are enlarged in reading order, until one is right."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from PIL.Image import Image

from zebra_cot.builders import StepRecorder, StepState, Style, Task
from zebra_cot.builders.drawing import DESIGN_SIZE, Box, Canvas, Cell, Colour
from zebra_cot.builders.drawing.plane import around
from zebra_cot.builders.drawing.scene import Scene2D

# A close-up's side, as a multiple of the longer side of what it shows.
CLOSE_UP_MARGIN = 1.06


class SearchTask(Task):
    """A search's `identity` is where it looks and what it finds, whatever else is on the page."""

    config = "visual_search"
    source = "generated (drawn pages and scenes stand in for photographs)"
    max_level = None


@dataclass(frozen=True, kw_only=True)
class Region(StepState):
    """A part of the page, which draws itself in the same way there and in its close-up.

    `solution` is the problem's answer, if this close-up settles it.
    """

    cell: Cell
    box: Box
    solution: str | None = None

    @abstractmethod
    def draw(self, scene: Scene2D) -> None: ...

    @property
    def place(self) -> str:
        return f"row {self.cell[0] + 1}, column {self.cell[1] + 1}"

    def answer(self) -> str | None:
        return self.solution


R = TypeVar("R", bound=Region)


@dataclass(frozen=True)
class Page:
    """A square of `side` units, in which the regions' boxes are measured."""

    style: Style
    background: Colour
    side: float = DESIGN_SIZE

    def scene(self, regions: Iterable[Region] = ()) -> Scene2D:
        scene = Scene2D(self.style, self.background)
        for region in regions:
            region.draw(scene)
        return scene

    def whole(self, scene: Scene2D) -> Image:
        return scene.view((0, 0, self.side, self.side)).canvas.image

    def close_up(self, region: Region) -> Canvas:
        """Without the neighbours, which would show what the search has not reached."""
        left, top, right, bottom = region.box
        radius = CLOSE_UP_MARGIN * max(right - left, bottom - top) / 2
        window = around(((left + right) / 2, (top + bottom) / 2), radius)
        return self.scene([region]).view(window).canvas


def search(
    steps: StepRecorder,
    page: Page,
    noun: str,
    lookalikes: Iterable[R],
    objection: Callable[[R], str],
    solution: str | None = None,
) -> R:
    """Enlarge each look-alike in turn, and return the first to which there is no `objection`.

    `solution` is the problem's answer, if this search is the last.
    """
    for number, region in enumerate(lookalikes):
        ordinal = "next" if number else "first"
        steps.say_one(
            f"The {ordinal} {noun} is in {region.place}, and I enlarge it.",
            f"I zoom in on the {ordinal} {noun}, in {region.place}.",
            f"I look closely at the {ordinal} {noun}, in {region.place}.",
        )
        reason = objection(region)
        shown = region if reason else replace(region, solution=solution)
        steps.show(page.close_up(shown).image, shown)
        if not reason:
            return region
        steps.say(reason)
    raise ValueError(f"No {noun} is the one that is sought.")
