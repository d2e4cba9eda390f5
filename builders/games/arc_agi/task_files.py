"""Reading the JSON files of ARC-AGI."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from zebra_cot.builders.games.arc_agi.boards import MAX_SIDE, Board, Pair
from zebra_cot.io.fields import Fields, validate
from zebra_cot.io.jsonl import read_json

# No real task has more than 10 examples or 4 tests.
MAX_PAIRS = 20


def _check_rectangular(rows: list[list[float]]) -> list[list[float]]:
    if len(set(map(len, rows))) > 1:
        raise ValueError("Rows should all have the same length")
    return rows


# A float, because some tools write the colour 3 as 3.0.
_Colour = Annotated[float, Field(strict=True, ge=0, le=9, multiple_of=1)]
_Row = Annotated[list[_Colour], Field(min_length=1, max_length=MAX_SIDE)]
_Grid = Annotated[
    list[_Row], Field(min_length=1, max_length=MAX_SIDE), AfterValidator(_check_rectangular)
]


class _TrainPair(Fields):
    input: _Grid
    output: _Grid


class _TestPair(Fields):
    input: _Grid
    output: _Grid | None = None


class _Task(Fields):
    train: list[_TrainPair] = Field(min_length=1, max_length=MAX_PAIRS)
    test: list[_TestPair] = Field(min_length=1, max_length=MAX_PAIRS)


@dataclass(frozen=True)
class TaskFile:
    """A test's output is None if the file withholds it."""

    examples: list[Pair]
    tests: list[tuple[Board, Board | None]]


def read_task(path: Path) -> TaskFile:
    task = validate(_Task, read_json(path))
    return TaskFile(
        [(_board(pair.input), _board(pair.output)) for pair in task.train],
        [(_board(pair.input), _board(pair.output) if pair.output else None) for pair in task.test],
    )


def _board(grid: list[list[float]]) -> Board:
    return tuple("".join(str(int(colour)) for colour in row) for row in grid)
