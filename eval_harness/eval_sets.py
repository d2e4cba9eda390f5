"""The rows that an evaluation asks about."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from zebra_cot.clients.prompts import Prompt
from zebra_cot.splits import SplitMethod


@dataclass(frozen=True)
class Example:
    """One row to evaluate. `solution` is its question and all its steps.

    `position` is its index in the order from which `--limit` takes rows. `majority_answer` is its
    task's most frequent answer. `swapped_images` are another row's reasoning pictures.
    """

    row: Mapping[str, Any]
    solution: Prompt
    position: int
    majority_answer: str
    swapped_images: tuple[bytes, ...] = ()

    def without_trace(self) -> Self:
        """Enough to score a reply, and small enough to wait in a queue."""
        row = {**self.row, "messages": None, "images": None, "original": None}
        return replace(self, row=row, solution=Prompt(()), swapped_images=())


class LongestSolution(NamedTuple):
    """The most pictures in one solution, and the longest text of one, with its pictures' words."""

    pictures: int = 0
    text: str = ""


@dataclass(frozen=True)
class EvalSet:
    """The selected rows of one config or benchmark. `source` identifies the data they came from.

    `longest_solution` reads the whole split, so that it does not depend on the selection.
    """

    name: str
    size: int
    examples: Callable[[], Iterator[Example]]
    source: dict[str, Any]
    placements: frozenset[SplitMethod] = frozenset()
    longest_solution: Callable[[], LongestSolution] = LongestSolution
