"""What a run asks about."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from zebra_cot.clients.prompts import Prompt
from zebra_cot.splits import SplitMethod


@dataclass(frozen=True)
class Example:
    """One row, ready to ask.

    `rank` is its turn when rows are limited, `guess` its task's commonest answer, `swapped_images`
    the reasoning pictures of another row.
    """

    row: Mapping[str, Any]
    solution: Prompt
    rank: int
    guess: str
    swapped_images: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class EvalSet:
    """The chosen rows of one config or benchmark. `source` says exactly where they came from."""

    name: str
    size: int
    items: Callable[[], Iterator[Example]]
    source: dict[str, Any]
    placements: frozenset[SplitMethod] = frozenset()
