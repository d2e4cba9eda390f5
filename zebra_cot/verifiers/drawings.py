"""Whether the pictures that a model drew are legal steps. docs/drawings.md has the rules."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image

from zebra_cot.builders.registry import find_reader
from zebra_cot.errors import InputError
from zebra_cot.io.images import ImageLike, as_image, to_rgb
from zebra_cot.labels import has_problem
from zebra_cot.registry import IllegalStepError, Reader, ReaderFactory
from zebra_cot.trace import Trace


@dataclass(frozen=True)
class DrawingVerdict:
    """`reason` says why a picture is not legal, and is empty if it is.

    `cells` is what was read, a string for each row of the grid, or None if it was unreadable.
    `matches_gold` is whether it is legal and reads as the row's own picture at this step does, or
    None if the row holds no solution.
    """

    legal: bool
    reason: str = ""
    cells: tuple[str, ...] | None = None
    matches_gold: bool | None = None


def score_drawings(
    images: Iterable[ImageLike], row: Mapping[str, Any], given: int = 0
) -> list[DrawingVerdict] | None:
    """A verdict for each picture, in the order drawn, or None if the task has no reader.

    `given` is how many of the row's own reasoning pictures the model was shown first.
    """
    if isinstance(images, Image):
        raise InputError("score_drawings takes a list of pictures, such as trace.images.")
    if given < 0:
        raise InputError(f"`given` counts pictures, so it cannot be {given}.")
    if hasattr(row, "num_rows") or isinstance(row.get("task"), list):
        raise InputError('score_drawings takes a single row, such as data["test"][0].')
    if (reader := _reader_for(row)) is None:
        return None
    if not (drawn := [to_rgb(as_image(image)) for image in images]):
        return []
    gold = Trace.from_row(row).images if "messages" in row else []
    if given and not gold:
        raise InputError("The row holds no solution pictures, so `given` must be 0.")
    for picture in gold[:given]:
        with suppress(IllegalStepError):
            reader.follow(reader.read(to_rgb(picture)), 0)

    verdicts, missed = [], 0
    for number, picture in enumerate(drawn, min(given, len(gold))):
        cells, reason = None, ""
        try:
            reading = reader.read(picture)
            cells = reading.cells
            reader.follow(reading, missed)
            missed = 0
        except IllegalStepError as error:
            reason, missed = str(error), missed + 1
        # Where a step only adds marks, a copy of the picture before has the right cells too.
        matches = not reason and _reads_as(reader, gold[number : number + 1], cells)
        verdicts.append(DrawingVerdict(not reason, reason, cells, matches if gold else None))
    return verdicts


def has_reader(row: Mapping[str, Any]) -> bool:
    return _factory(row) is not None


def _factory(row: Mapping[str, Any]) -> ReaderFactory | None:
    """Imported rows have no problem to judge by."""
    is_judgeable = row.get("task") and has_problem(row)
    return find_reader(row["task"], row.get("config")) if is_judgeable else None


def _reader_for(row: Mapping[str, Any]) -> Reader | None:
    if (make_reader := _factory(row)) is None:
        return None
    if not row.get("images"):
        raise InputError("Scoring drawings needs the row's `images`, for the problem's picture.")
    problem = to_rgb(as_image(row["images"][0]))
    try:
        return make_reader(json.loads(row["state"]), problem)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The row's 'state' is not the JSON string of a {row['task']} problem: {error!r}."
        ) from error


def _reads_as(reader: Reader, pictures: list[Image], cells: tuple[str, ...] | None) -> bool:
    try:
        return any(reader.read(to_rgb(gold)).cells == cells for gold in pictures)
    except IllegalStepError:
        return False
