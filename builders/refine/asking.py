"""Asking for JSON within a cap on calls, so that nothing is paid for twice."""

import json
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from zebra_cot.clients.base import CallError, Model, Reply, one_line
from zebra_cot.clients.calls import Caller, Patience
from zebra_cot.clients.prompts import Form, Piece, Prompt, pictures, texts
from zebra_cot.clients.store import ReplyStore
from zebra_cot.io.rejects import UnusableError

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")

MAX_REPLY_CHARACTERS = 1_000_000
MISFIT = "the reply does not fit the schema"
# A local server that ignores the schema may fence its JSON.
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
# As JSON writes them. LaTeX's \frac and \boxed turn into these if the backslash is not doubled.
_CONTROL = re.compile(r"\\(?:[bf]|u00[01][0-9a-f])")


class CapReachedError(Exception):
    """The reply is not saved, and no call may be made for it."""


class CallFailedError(Exception):
    """No reply came, so the next run asks again."""

    def __init__(self, error: CallError) -> None:
        super().__init__(str(error))
        self.reason = f"the call failed ({_cause(error)})"


class Line:
    """A run's one way to its model. Threads share it."""

    def __init__(
        self, model: Model, store: ReplyStore, patience: Patience, max_calls: int | None
    ) -> None:
        self._model = _Watched(model)
        self._store = store
        self._calls_left = max_calls
        self._lock = threading.Lock()
        self.caller = Caller(self._model, store, patience)
        # The size of the calls that the cap held back.
        self.unsent: Counter[str] = Counter()

    @property
    def failures(self) -> Counter[str]:
        """Requests that gave no reply, by cause, whether or not a retry then did."""
        return self._model.failures

    def reply(self, prompt: Prompt, attempt: int) -> Reply:
        if self.caller.key(prompt, attempt) not in self._store:
            self._spend_call(prompt.question)
        try:
            return self.caller.ask(prompt, attempt)
        except CallError as error:
            raise CallFailedError(error) from None

    def _spend_call(self, pieces: Sequence[Piece]) -> None:
        with self._lock:
            if self._calls_left == 0:
                characters = sum(map(len, texts(pieces)))
                self.unsent.update(pictures=len(pictures(pieces)), characters=characters)
                raise CapReachedError
            if self._calls_left is not None:
                self._calls_left -= 1


@dataclass(frozen=True)
class Asker:
    """What a mode is given for one attempt at one input."""

    line: Line
    attempt: int = 0

    @property
    def model_name(self) -> str:
        return self.line.caller.model.name

    def ask(self, instruction: str, pieces: Sequence[Piece], schema: type[Schema]) -> Schema:
        """Send text and encoded pictures. Raise UnusableError if the reply does not fit."""
        prompt = Prompt(tuple(pieces), form=Form(instruction, schema))
        return _parsed(self.line.reply(prompt, self.attempt), schema)


class _Watched:
    """Counts failures, and turns a block into a reply: it was paid for, so it must be saved."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._lock = threading.Lock()
        self.name, self.settings = model.name, model.settings
        self.fingerprint, self.concurrency = model.fingerprint, model.concurrency
        self.failures: Counter[str] = Counter()

    def reply(self, prompt: Prompt, seed: int) -> Reply:
        try:
            return self._model.reply(prompt, seed)
        except CallError as error:
            if error.paid and not error.transient:
                return replace(error.paid, parts=(), blocked=str(error))
            with self._lock:
                self.failures[_cause(error)] += 1
            raise


def _cause(error: CallError) -> str:
    status = re.match(r"HTTP \d+", str(error))
    return status[0] if status else "no usable response"


def _parsed(reply: Reply, schema: type[Schema]) -> Schema:
    from pydantic import ValidationError  # comes with the clients

    if reply.blocked:
        raise UnusableError("the service blocked the reply", reply.blocked)
    if reply.truncated:
        raise UnusableError("the reply was cut off", "it reached the limit on tokens")
    if len(reply.text) > MAX_REPLY_CHARACTERS:
        raise UnusableError(f"the reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters")
    try:
        parsed = schema.model_validate_json(_FENCE.sub("", reply.text.strip()))
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            raise UnusableError("the reply is not whole JSON", one_line(fault["msg"])) from None
        detail = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise UnusableError(MISFIT, one_line(detail)) from None
    written = json.dumps(parsed.model_dump(mode="json"))
    if _CONTROL.search(written.replace("\\\\", "")):
        raise UnusableError("the reply holds control characters")
    return parsed
