"""What a model is sent. Pictures stay encoded, so they are hashed and sent as they are stored."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from zebra_cot.hashing import digest
from zebra_cot.io.images import check_row_pixels
from zebra_cot.trace import Part, Trace

if TYPE_CHECKING:
    from pydantic import BaseModel

# Text, or an encoded picture.
EncodedPart = str | bytes


@dataclass(frozen=True)
class ResponseSchema:
    """Structured output: a system instruction and the reply's pydantic model. API models only."""

    instruction: str
    model: "type[BaseModel]"

    @cached_property
    def digest(self) -> str:
        return digest(self.instruction, self.model.model_json_schema())


@dataclass(frozen=True)
class Prompt:
    """A trace without its answer, or, given a `response_schema`, any text and pictures."""

    question: tuple[EncodedPart, ...]
    steps: tuple[EncodedPart, ...] = ()
    response_schema: ResponseSchema | None = None

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        trace = Trace.layout_of(row)
        encoded = (image["bytes"] for image in row["images"])

        def fill(parts: Iterable[Part]) -> tuple[EncodedPart, ...]:
            return tuple(part if isinstance(part, str) else next(encoded) for part in parts)

        return cls(fill(trace.question), fill(trace.steps))

    @cached_property
    def digest(self) -> str:
        content = [[_hashable(p) for p in parts] for parts in (self.question, self.steps)]
        schema = [self.response_schema.digest] if self.response_schema else []
        return digest(*content, *schema)

    def decoded(self) -> Trace:
        check_row_pixels(pictures(self.question + self.steps))
        return Trace(self.question, self.steps)  # type: ignore[arg-type]


def texts(parts: Iterable[EncodedPart]) -> tuple[str, ...]:
    return tuple(part for part in parts if isinstance(part, str))


def pictures(parts: Iterable[EncodedPart]) -> tuple[bytes, ...]:
    return tuple(part for part in parts if isinstance(part, bytes))


def _hashable(part: EncodedPart) -> str | list[str]:
    return part if isinstance(part, str) else [hashlib.sha256(part).hexdigest()]
