"""The `zebra_cot` key of an exported line: the columns that the authors' layout lacks."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from zebra_cot.hashing import digest
from zebra_cot.io.fields import List, validate
from zebra_cot.io.limits import MAX_RECORD_SIZE, parse_json
from zebra_cot.io.output_folders.formats import check_format_version
from zebra_cot.rows import DIFFICULTIES, level_of
from zebra_cot.scoring import ANSWER_TYPES
from zebra_cot.splits import SPLITS
from zebra_cot.views import step_words

KEY = "zebra_cot"
FORMAT_VERSION = 1
_NonEmpty = Annotated[str, Field(min_length=1)]


class _Origin(BaseModel):
    """Columns restored even if the exported line was edited, so that a test row stays in test."""

    # Setting a length also makes pydantic refuse lone surrogates.
    model_config = ConfigDict(strict=True, str_max_length=MAX_RECORD_SIZE, defer_build=True)

    group: _NonEmpty
    source: _NonEmpty
    license: _NonEmpty


class _Stored(_Origin):
    """The row's other columns are restored only if `content` shows that the line is unchanged."""

    content: _NonEmpty
    split: Literal[SPLITS]  # type: ignore[valid-type]
    id: _NonEmpty
    task: _NonEmpty
    difficulty: Literal[DIFFICULTIES] | None  # type: ignore[valid-type]
    answer: _NonEmpty
    answer_type: Literal[tuple(ANSWER_TYPES)]  # type: ignore[valid-type]
    choices: List[str]
    reveal_step: Annotated[int, Field(ge=0, lt=2**31)] | None
    state: str | None
    level: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    steps: str | None = None

    @field_validator("state")
    @classmethod
    def _is_json_object(cls, state: str | None) -> str | None:
        if state is not None and not isinstance(parse_json(state), dict):
            raise ValueError("Input should be a JSON object")
        return state

    @field_validator("steps")
    @classmethod
    def _has_words(cls, steps: str | None) -> str | None:
        if steps is not None:
            if not isinstance(listed := parse_json(steps), list):
                raise ValueError("Input should be a JSON list")
            step_words({"steps": steps}, len(listed))
        return steps


ORIGIN_COLUMNS = tuple(_Origin.model_fields)
CONTENT_COLUMNS = [
    c for c in _Stored.model_fields if c not in (*ORIGIN_COLUMNS, "content", "split")
]


def image_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_digest(texts: Sequence[Any], images: Mapping[str, bytes]) -> str:
    """A hash of a row's three texts, and of the images that they refer to."""
    return digest([str(text) for text in texts], {n: image_hash(i) for n, i in images.items()})


def describe(row: Mapping[str, Any], split: str, content: str) -> dict[str, Any]:
    columns = {name: row[name] for name in (*CONTENT_COLUMNS, *ORIGIN_COLUMNS)}
    # These two are optional, and are left out where they add nothing.
    if columns["level"] == level_of({"difficulty": row["difficulty"]}):
        del columns["level"]
    if columns["steps"] is None:
        del columns["steps"]
    return {"format_version": FORMAT_VERSION, "content": content, "split": split, **columns}


def check(stored: Any) -> dict[str, Any]:
    """Validate the key's value, which a user may have edited."""
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if isinstance(version, int):
        check_format_version("The export", version, FORMAT_VERSION)
    validate(_Stored, stored, f"{KEY!r} key is damaged (remove it, or export the row again)")
    return {"steps": None, **stored, "level": level_of(stored)}
