"""Requests for JSON replies, cached and limited by `--max-calls`."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from zebra_cot.clients.base import CallError, Model, Reply, one_line
from zebra_cot.clients.client import ModelClient, RetryPolicy
from zebra_cot.clients.prompts import EncodedPart, Prompt, ResponseSchema, pictures, texts
from zebra_cot.clients.reply_cache import ReplyCache
from zebra_cot.io.rejects import UnusableError

Schema = TypeVar("Schema", bound=BaseModel)

MAX_REPLY_CHARACTERS = 1_000_000
MISFIT = "the reply does not fit the schema"
# A local server that ignores the schema may wrap its JSON in a code fence.
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
# JSON escapes of control characters. An unescaped \frac or \boxed is parsed as one.
_CONTROL = re.compile(r"\\(?:[bf]|u00[01][0-9a-f])")


class CapReachedError(Exception):
    """The reply is not cached, and `--max-calls` allows no more calls."""


class CallFailedError(Exception):
    """The call gave no reply. Nothing is cached, so the next run retries it."""

    def __init__(self, error: CallError) -> None:
        super().__init__(str(error))
        self.reason = f"the call failed ({_cause(error)})"


class BudgetedClient(ModelClient):
    """Makes at most `max_calls` uncached calls. Thread-safe."""

    def __init__(
        self, model: Model, cache: ReplyCache, retry_policy: RetryPolicy, max_calls: int | None
    ) -> None:
        super().__init__(model, cache, retry_policy)
        self._calls_left = max_calls
        # The total size of the calls that the budget did not allow.
        self.unsent: Counter[str] = Counter()
        # Failed requests by cause, including those whose retry succeeded.
        self.failures: Counter[str] = Counter()

    def ask(self, prompt: Prompt, seed: int) -> Reply:
        if self.key(prompt, seed) not in self._cache:
            self._spend_call(prompt.question)
        try:
            return super().ask(prompt, seed)
        except CallError as error:
            raise CallFailedError(error) from None

    def _spend_call(self, parts: Sequence[EncodedPart]) -> None:
        with self._lock:
            if self._calls_left == 0:
                characters = sum(map(len, texts(parts)))
                self.unsent.update(pictures=len(pictures(parts)), characters=characters)
                raise CapReachedError
            if self._calls_left is not None:
                self._calls_left -= 1

    def _request(self, prompt: Prompt, seed: int) -> Reply:
        try:
            return self.model.reply(prompt, seed)
        except CallError as error:
            # A blocked reply was billed, so it is cached like any other.
            if error.paid and not error.transient:
                return replace(error.paid, parts=(), blocked=str(error))
            with self._lock:
                self.failures[_cause(error)] += 1
            raise


@dataclass(frozen=True)
class JsonClient:
    """A mode's access to the model, for one attempt at one input."""

    client: BudgetedClient
    attempt: int = 0

    @property
    def model_name(self) -> str:
        return self.client.model.name

    def ask(self, instruction: str, parts: Sequence[EncodedPart], schema: type[Schema]) -> Schema:
        """Raise UnusableError if the reply does not match `schema`.

        A schema's class name and docstring are sent to the model and are part of the cache key:
        changing either makes users pay for their cached replies again.
        """
        prompt = Prompt(tuple(parts), response_schema=ResponseSchema(instruction, schema))
        return _parse(self.client.ask(prompt, self.attempt), schema)


def _cause(error: CallError) -> str:
    status = re.match(r"HTTP \d+", str(error))
    return status[0] if status else "no usable response"


def _parse(reply: Reply, schema: type[Schema]) -> Schema:
    if reply.blocked:
        raise UnusableError("the service blocked the reply", reply.blocked)
    if reply.truncated:
        raise UnusableError("the reply was cut off", "it reached the limit on tokens")
    if len(reply.text) > MAX_REPLY_CHARACTERS:
        raise UnusableError(f"the reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters")
    try:
        parsed = schema.model_validate_json(_FENCE.sub("", reply.text.strip()))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise UnusableError("the reply is not whole JSON", one_line(first["msg"])) from None
        detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise UnusableError(MISFIT, one_line(detail)) from None
    serialized = json.dumps(parsed.model_dump(mode="json"))
    if _CONTROL.search(serialized.replace("\\\\", "")):
        raise UnusableError("the reply holds control characters")
    return parsed
