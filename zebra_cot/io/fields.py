"""Checking a record's fields with pydantic."""

import math
import unicodedata
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from zebra_cot.io.entries import is_blank
from zebra_cot.io.limits import MAX_SENTENCE_LENGTH, MAX_TEXT_LENGTH
from zebra_cot.io.rejects import UnusableError

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


class Fields(BaseModel):
    """Base of the models for users' records. Keys match in any case, and extra ones are ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _lower_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError("Input should be a JSON object")
        lowered = {key.strip().lower(): value for key, value in data.items()}
        if len(lowered) < len(data):
            raise ValueError("Two keys differ only in case or spaces")
        return lowered


def validate(model: type[Model], data: Any, reason: str = "bad field") -> Model:
    """Raises an UnusableError whose detail names the first bad field, as in "steps.2.end"."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"])) or "record"
        raise UnusableError(
            reason, f"{field}: {first['msg'].removeprefix('Value error, ')}"
        ) from error


def as_text(value: Any) -> Any:
    """Spreadsheets and data frames turn "5" into a number, and "" into null or NaN."""
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return str(value)
    return "" if is_blank(value) else value


def _refuse_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _one_line(text: str) -> str:
    if not text.split() or "\0" in text:
        raise ValueError("Input should be text")
    return unicodedata.normalize("NFC", " ".join(text.split()))


OptionalText = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=MAX_TEXT_LENGTH),
    BeforeValidator(as_text),
]
Text = Annotated[OptionalText, Field(min_length=1)]
# Also accepts "5" and 5.0 for 5.
Number = Annotated[T, BeforeValidator(_refuse_bool)]
# With runs of white space collapsed.
Sentence = Annotated[
    str, StringConstraints(max_length=MAX_SENTENCE_LENGTH), AfterValidator(_one_line)
]
# Stops at the first bad item, since collecting an error for each of millions is slow.
List = Annotated[list[T], Field(fail_fast=True)]
