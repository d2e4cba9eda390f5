"""Checking a stored row against docs/format.md."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.io.images import as_image, check_row_pixels
from zebra_cot.io.limits import LimitError, parse_json
from zebra_cot.scoring.verdict import score_own_answer
from zebra_cot.trace import ANSWER_PREFIX
from zebra_cot.verifiers.answers import MissingPluginError, checker_for
from zebra_cot.views import step_words

REQUIRED = ("id", "task", "answer", "answer_type", "group", "source", "license")


def row_faults(row: Mapping[str, Any], config: str) -> Iterator[str]:
    """The row must have the format's columns and types. Any of its values may be null."""
    yield from (f"its {name} is empty" for name in REQUIRED if not row[name])
    if row["config"] != config:
        yield f"its config is {row['config']!r:.70}"
    for name in ("state", "original"):
        if row[name] is not None:
            yield from _json_faults(name, row[name])
    images = row["images"] or []
    yield from _image_faults(images)
    yield from _message_faults(row, len(images))
    if (
        row["answer"]
        and row["answer_type"]
        and not any(_json_faults("state", row["state"] or "{}"))
    ):
        yield from _answer_faults(row)


def _answer_faults(row: Mapping[str, Any]) -> Iterator[str]:
    try:
        checker = checker_for(row)
    except (MissingExtraError, MissingPluginError):
        checker = None  # a folder can be valid on a machine that cannot grade it
    try:
        verdict = score_own_answer({**row, "messages": None}, checker)
    except InputError as error:
        yield f"it cannot be graded ({str(error).rstrip('.')})"
    except (KeyError, IndexError, TypeError, ValueError):
        yield "its state is not a problem of its task"
    else:
        if checker and not verdict.correct:
            yield f"its task rejects its own answer, {row['answer']!r:.70}"


def _json_faults(name: str, text: str) -> Iterator[str]:
    try:
        if not isinstance(parse_json(text), dict):
            yield f"its {name} is not a JSON object"
    except ValueError as error:
        yield f"its {name} is not a JSON object ({error!s:.100})"


def _image_faults(images: Sequence[Any]) -> Iterator[str]:
    try:
        check_row_pixels(images)
    except LimitError as error:
        yield f"its images cannot be read ({str(error).rstrip('.')})"
        return
    except InputError:
        pass  # reported below, with its number
    for number, image in enumerate(images, 1):
        if not (image and image["bytes"]):
            yield f"image {number} holds no bytes"
            continue
        try:
            as_image(image)
        except InputError as error:
            yield f"image {number} cannot be read ({str(error).rstrip('.')})"


def _message_faults(row: Mapping[str, Any], images: int) -> Iterator[str]:
    turns = row["messages"] or []
    if [turn and turn["content"] and turn["role"] for turn in turns] != ["user", "assistant"]:
        yield "its messages are not a user turn and then an assistant turn, each with content"
        return
    question, response = (turn["content"] for turn in turns)
    if not all(map(_is_part, question + response)):
        yield "one of its parts is neither a text nor an image"
        return
    slots = sum(part["type"] == "image" for part in question + response)
    if slots != images:
        yield f"it has {slots} image parts but {images} images"
    if response[-1]["type"] != "text" or not response[-1]["text"].startswith(ANSWER_PREFIX):
        yield f"its last part does not begin with {ANSWER_PREFIX!r}"
    drawn = sum(part["type"] == "image" for part in response)
    if not 0 <= (row["reveal_step"] or 0) <= drawn + 1:
        yield f"its reveal_step is {row['reveal_step']}, with {drawn} reasoning images"
    if row.get("steps") is not None and not _has_words_for(row, drawn):
        yield f"its steps are not a JSON list with words for each of {drawn} reasoning images"
    if (row.get("level") or 0) < 0:
        yield f"its level is {row['level']}"


def _has_words_for(row: Mapping[str, Any], drawn: int) -> bool:
    try:
        return len(step_words(row, drawn)) == len(parse_json(row["steps"]))
    except (TypeError, ValueError):
        return False


def _is_part(part: Mapping[str, Any] | None) -> bool:
    if part is None:
        return False
    return bool(part["type"] == "image" or (part["type"] == "text" and part["text"] is not None))
