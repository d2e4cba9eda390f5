"""The base of the grid picture readers, which check each drawn step against the rules."""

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


def reads(*tasks: str, whole_question: bool = False) -> Callable[[Factory], Factory]:
    """Decorator that registers a reader's class or factory, as `register_reader` does."""

    def register(reader: Factory) -> Factory:
        for task in tasks:
            register_reader(task, reader, whole_question=whole_question)
        return reader

    return register


def refuse(reason: str) -> NoReturn:
    raise IllegalStepError(reason)


def refuse_any(cells: Collection[Cell], reason: str) -> None:
    """Refuse the step if there are any `cells`. Their names replace the {} in `reason`."""
    if cells:
        refuse(reason.format(name_cells(cells)))


class GridPictureReader(ABC):
    """Checks one trace's pictures in order. `accepted` holds the legal ones so far."""

    def __init__(self, state: State, problem: Image) -> None:
        self.state, self.problem = state, to_rgb(problem)
        self.style = style_of(self.problem)
        self.accepted: list[Reading] = []

    @abstractmethod
    def cell_reader(self) -> CellReader: ...

    @abstractmethod
    def check(self, reading: Reading, max_steps: int) -> None:
        """Raise IllegalStepError for an illegal step, or record a legal one.

        Where steps have a fixed order, a picture may be up to `max_steps` past the last legal one,
        so that one bad picture does not make all the later ones illegal.
        """

    def read(self, picture: Image) -> Reading:
        return self.cell_reader().read(picture, self.problem)

    def follow(self, reading: Reading, missed: int) -> None:
        self.check(reading, missed + 1)
        self.accepted.append(reading)

    def refuse_duplicate(self, reading: Reading) -> None:
        if any(map(reading.looks_like, self.accepted)):
            refuse(REPEATS)


def check_progress(stage: int, last: int, max_steps: int) -> None:
    """Require `stage` to be 1 to `max_steps` past `last`. The problem picture is stage 0."""
    if stage <= last:
        refuse(COPIES_PROBLEM if not stage else REPEATS if stage == last else "It goes backwards.")
    if stage > last + max_steps:
        refuse("It skips a step.")


class SearchTree(Generic[Position]):
    """The positions drawn so far. A search may continue from any of them, or from the root."""

    def __init__(self, start: Position, cells: tuple[str, ...]) -> None:
        self._cells = [cells]
        self._positions = [[start]]

    def extend(
        self, cells: tuple[str, ...], successors: Callable[[Position], Iterable[Position]]
    ) -> bool:
        """Add `cells` if `successors` reaches it from an earlier position; return whether it did.

        A transposition may repeat a picture, but only by a new move from the previous one.
        """
        if cells == self._cells[0]:
            refuse(COPIES_PROBLEM)
        is_known, last = cells in self._cells, self._cells[-1]
        if cells == last or (last, cells) in pairwise(self._cells):
            refuse(REPEATS)
        for starts in self._positions[-1:] if is_known else reversed(self._positions):
            if found := [position for start in starts for position in successors(start)]:
                self._cells.append(cells)
                self._positions.append(found)
                return True
        return refuse(REPEATS) if is_known else False

    @property
    def last(self) -> tuple[tuple[str, ...], Position]:
        return self._cells[-1], self._positions[-1][0]
