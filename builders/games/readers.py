"""What the games' readers share: remembering the steps so far, and refusing one that stalls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import Generic, NoReturn, TypeVar

from PIL.Image import Image

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.drawing.reading import CellReader, Reading, name_cells, style_of
from zebra_cot.builders.task import State
from zebra_cot.io.images import to_rgb
from zebra_cot.registry import IllegalStepError, ReaderFactory, register_reader

Position = TypeVar("Position")
Factory = TypeVar("Factory", bound=ReaderFactory)

COPIES_PROBLEM = "It only copies the problem."
REPEATS = "It repeats an earlier picture."


def reads(*tasks: str) -> Callable[[Factory], Factory]:
    """Class decorator: the reader of these tasks."""

    def register(reader: Factory) -> Factory:
        for task in tasks:
            register_reader(task, reader)
        return reader

    return register


def refuse(reason: str) -> NoReturn:
    raise IllegalStepError(reason)


def refuse_any(cells: Collection[Cell], reason: str) -> None:
    """`reason` has a {} for where the cells are."""
    if cells:
        refuse(reason.format(name_cells(cells)))


class GridReader(ABC):
    """`drawn` holds the legal pictures so far. An illegal one is never built on."""

    def __init__(self, state: State, problem: Image) -> None:
        self.state, self.problem = state, to_rgb(problem)
        self.style = style_of(self.problem)
        self.drawn: list[Reading] = []

    @abstractmethod
    def cell_reader(self) -> CellReader: ...

    @abstractmethod
    def check(self, reading: Reading, reach: int) -> None:
        """Refuse an illegal step, or take note of a legal one.

        Where steps come in a fixed order, it may be up to `reach` steps on from the last legal
        one, so that one bad picture does not condemn the good ones after it.
        """

    def read(self, picture: Image) -> Reading:
        return self.cell_reader().read(picture, self.problem)

    def follow(self, reading: Reading, missed: int) -> None:
        self.check(reading, missed + 1)
        self.drawn.append(reading)

    def refuse_lookalike(self, reading: Reading) -> None:
        if any(map(reading.looks_like, self.drawn)):
            refuse(REPEATS)


def check_progress(stage: int, last: int, most: int) -> None:
    """For steps in a fixed order, of which the problem is stage 0."""
    if stage <= last:
        refuse(COPIES_PROBLEM if not stage else REPEATS if stage == last else "It goes backwards.")
    if stage > last + most:
        refuse("It skips a step.")


class Lines(Generic[Position]):
    """The positions that a search has drawn. It may go on from any of them, or from the start."""

    def __init__(self, start: Position, cells: tuple[str, ...]) -> None:
        self._cells = [cells]
        self._positions = [[start]]

    def extend(
        self, cells: tuple[str, ...], arrivals: Callable[[Position], Iterable[Position]]
    ) -> bool:
        """Whether `arrivals` finds a way to `cells` from some position so far.

        Two lines can meet, so a picture may come again, but only by a new way from the last.
        """
        if cells == self._cells[0]:
            refuse(COPIES_PROBLEM)
        is_known, last = cells in self._cells, self._cells[-1]
        if cells == last or (last, cells) in pairwise(self._cells):
            refuse(REPEATS)
        for starts in self._positions[-1:] if is_known else reversed(self._positions):
            if found := [position for start in starts for position in arrivals(start)]:
                self._cells.append(cells)
                self._positions.append(found)
                return True
        return refuse(REPEATS) if is_known else False

    @property
    def last(self) -> tuple[tuple[str, ...], Position]:
        return self._cells[-1], self._positions[-1][0]
