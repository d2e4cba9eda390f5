"""Whether the pictures that a model drew are legal steps. docs/drawings.md has the rules."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from zebra_cot.builders.registry import find_reader
from zebra_cot.errors import InputError
from zebra_cot.io.images import ImageLike, as_image, check_row_pixels, to_rgb
from zebra_cot.labels import has_problem
from zebra_cot.registry import IllegalStepError, Reader
from zebra_cot.trace import Trace

# The column in which `prompt_only` keeps the solution's pictures.
SOLUTION_IMAGES = "solution_images"


@dataclass(frozen=True)
class DrawingVerdict:
    """`reason` says why a picture is not legal, and is empty if it is.

    `reading` is what the reader saw, or None if the picture was unreadable. Where that is a grid,
    `cells` has a string for each of its rows.
    `matches_gold` is whether it is legal and reads as the row's own picture at this step does, or
    None if the row holds no solution.
    """

    legal: bool
    reason: str = ""
    cells: tuple[str, ...] | None = None
    matches_gold: bool | None = None
    reading: Any = field(default=None, repr=False, compare=False)


def score_drawings(
    images: Iterable[ImageLike], row: Mapping[str, Any], given: int = 0
) -> list[DrawingVerdict] | None:
    """A verdict for each picture, in the order drawn, or None if no reader judges the row.

    `given` is how many of the row's own reasoning pictures the model was shown first.
    """
    check_arguments("score_drawings", images, row, given)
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
        reading, reason = None, ""
        try:
            reading = reader.read(picture)
            reader.follow(reading, missed)
            missed = 0
        except IllegalStepError as error:
            reason, missed = str(error), missed + 1
        # Where a step only adds marks, a copy of the picture before has the right cells too.
        matches = not reason and _reads_as(reader, gold[number : number + 1], reading)
        cells = getattr(reading, "cells", None)
        verdicts.append(
            DrawingVerdict(not reason, reason, cells, matches if gold else None, reading)
        )
    return verdicts


def has_reader(row: Mapping[str, Any]) -> bool:
    """Whether `score_drawings` gives this row's drawings a verdict."""
    return _reader_for(row) is not None


def check_arguments(function: str, images: Any, row: Mapping[str, Any], given: int) -> None:
    if isinstance(images, Image | Trace | bytes | str):
        raise InputError(f"{function} takes a list of pictures, such as trace.images.")
    if given < 0:
        raise InputError(f"`given` counts pictures, so it cannot be {given}.")
    if hasattr(row, "num_rows") or isinstance(row.get("task"), list):
        raise InputError(f'{function} takes a single row, such as data["test"][0].')


def row_pictures(row: Mapping[str, Any]) -> tuple[Sequence[ImageLike], Sequence[ImageLike]]:
    """The question's pictures and the solution's, of a whole row or of one from `prompt_only`."""
    if "messages" in row:
        trace = Trace.from_row(row)
        return trace.problem_images, trace.images
    question, solution = row.get("images") or [], row.get(SOLUTION_IMAGES) or []
    check_row_pixels([*question, *solution])
    return question, solution


def _reader_for(row: Mapping[str, Any]) -> Reader | None:
    # Imported rows have no problem to judge by.
    is_judgeable = row.get("task") and has_problem(row)
    if not is_judgeable or (found := find_reader(row["task"], row.get("config"))) is None:
        return None
    problem: Image | list[Image]
    if found.whole_question:
        problem = [to_rgb(as_image(image)) for image in row_pictures(row)[0]]
    elif row.get("images"):
        problem = to_rgb(as_image(row["images"][0]))
    else:
        raise InputError("Scoring drawings needs the row's `images`, for the problem's picture.")
    try:
        return found.factory(json.loads(row["state"]), problem)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The row's 'state' is not the JSON string of a {row['task']} problem: {error!r}."
        ) from error


def _reads_as(reader: Reader, pictures: list[Image], reading: Any) -> bool:
    try:
        return any(_content(reader.read(to_rgb(gold))) == _content(reading) for gold in pictures)
    except IllegalStepError:
        return False


def _content(reading: Any) -> Any:
    return getattr(reading, "cells", reading)
