"""The row format: TRL's conversational form, with what is needed to grade and split a row."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict

from PIL.Image import Image

from zebra_cot.io.images import encode_png
from zebra_cot.trace import ANSWER_PREFIX, make_turn

if TYPE_CHECKING:
    from datasets import Features

DIFFICULTIES = ("easy", "medium", "hard")
# An audit fails a row past this. Twenty pictures take 70,000 tokens under Bagel.
MAX_ROW_TOKENS = 100_000
# The shards of format 1 do not have these.
FORMAT_2_COLUMNS = ("level", "steps")

# Bytes are an encoded PNG or JPEG, and are stored untouched.
StoredPart = str | Image | bytes


class Row(TypedDict):
    """A row as it is written to Parquet. docs/format.md describes the columns."""

    id: str
    config: str
    task: str
    difficulty: str | None
    messages: list[dict[str, Any]]
    images: list[dict[str, Any]]
    answer: str
    answer_type: str
    choices: list[str]
    reveal_step: int | None
    state: str | None
    group: str
    source: str
    license: str
    original: str | None
    level: int | None
    steps: str | None


@cache
def row_features() -> "Features":
    import datasets  # takes a second, which workers and the command line can do without

    text = datasets.Value("string")
    content = datasets.List({"type": text, "text": text})
    special = {
        "messages": datasets.List({"role": text, "content": content}),
        "images": datasets.List(datasets.Image()),
        "choices": datasets.List(text),
        "reveal_step": datasets.Value("int32"),
        "level": datasets.Value("int32"),
    }
    return datasets.Features({name: special.get(name, text) for name in Row.__annotations__})


def make_row(
    *,
    id: str,
    config: str,
    task: str,
    question: Sequence[StoredPart],
    steps: Sequence[StoredPart],
    answer: str,
    answer_type: str,
    group: str,
    source: str,
    license: str,
    answer_wording: str | None = None,
    choices: Sequence[str] = (),
    difficulty: str | None = None,
    reveal_step: int | None = None,
    state: Mapping[str, Any] | None = None,
    original: Mapping[str, Any] | None = None,
    level: int | None = None,
    words: Sequence[str] | None = None,
) -> Row:
    """Assemble a row. The trace ends with `answer_wording` if given, else with the bare answer.

    `words` has a text for each reasoning picture. `level` defaults to that of the difficulty.
    """
    response = [*steps, f"{ANSWER_PREFIX} {answer_wording or answer}"]
    return Row(
        id=id,
        config=config,
        task=task,
        difficulty=difficulty,
        messages=[make_turn("user", question), make_turn("assistant", response)],
        images=[
            {"bytes": part if isinstance(part, bytes) else encode_png(part), "path": None}
            for part in (*question, *steps)
            if not isinstance(part, str)
        ],
        answer=answer,
        answer_type=answer_type,
        choices=list(choices),
        reveal_step=reveal_step,
        state=None if state is None else json.dumps(state),
        group=group,
        source=source,
        license=license,
        original=None if original is None else json.dumps(original),
        level=level_of({"level": level, "difficulty": difficulty}),
        steps=None if words is None else json.dumps([{"words": x, "call": None} for x in words]),
    )


def level_of(row: Mapping[str, Any]) -> int | None:
    """A row of format 1 has no `level`, but its difficulty names one."""
    if (level := row.get("level")) is None and row.get("difficulty") in DIFFICULTIES:
        return DIFFICULTIES.index(row["difficulty"])
    return level
