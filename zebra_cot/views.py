"""Views of a row: the same problem, with its reasoning in pictures, in words, or left out."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from zebra_cot.errors import InputError, check_known
from zebra_cot.io.limits import parse_json
from zebra_cot.trace import Trace, make_turn

T = TypeVar("T")

INTERLEAVED = "interleaved"
VIEWS = (INTERLEAVED, "words", "text", "answer")


class NoWordsError(InputError):
    """The row's pictures have no `words` that could replace them."""


def view_row(row: Mapping[str, Any], view: str) -> dict[str, Any]:
    """A copy of the row whose reply is in one of `VIEWS`. The question keeps its pictures.

    This works with `Dataset.map`, whether the images are decoded or not.
    """
    check_known("view", view, VIEWS)
    if view == INTERLEAVED:
        return dict(row)
    layout = Trace.layout_of(row)
    reply = Trace((), view_steps(layout.steps, view, row), layout.answer).response
    # These columns describe the reasoning pictures, or the text around them.
    outdated = [name for name in ("reveal_step", "steps", "original") if name in row]
    return {
        **row,
        **dict.fromkeys(outdated),
        "messages": [row["messages"][0], make_turn("assistant", reply)],
        "images": list(row.get("images") or ())[: len(layout.problem_images)],
    }


def view_steps(steps: Sequence[str | T], view: str, row: Mapping[str, Any]) -> list[str | T]:
    """The view of a row's steps, or of its first few. Any part that is no string is a picture."""
    if view == "answer":
        return []
    if view == "text":
        return [part for part in steps if isinstance(part, str)]
    if view == "words":
        words = iter(step_words(row, sum(not isinstance(part, str) for part in steps)))
        return [part if isinstance(part, str) else next(words) for part in steps]
    return list(steps)


def step_words(row: Mapping[str, Any], count: int) -> list[str]:
    """The `words` of the row's first `count` reasoning pictures."""
    name = f"Row {row['id']}" if row.get("id") else "The row"
    if count and row.get("steps") is None:
        raise NoWordsError(
            f"{name} has no words for its pictures, so it has no `words` view. Imported rows "
            "have none, nor do those built by 0.1.0. Build its config again, or leave it out."
        )
    try:
        words = [step["words"] for step in parse_json(row["steps"])[:count]] if count else []
    except (KeyError, TypeError, ValueError):
        words = []
    if len(words) < count or not all(isinstance(text, str) and text for text in words):
        raise InputError(f"{name} has a damaged `steps` column. It needs words for each picture.")
    return words
