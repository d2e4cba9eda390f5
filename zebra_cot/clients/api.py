"""What the three services share: keys, addresses, and what each kind of failure means."""

import os
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar
from urllib.parse import urlsplit

from zebra_cot.clients.attachments import Attachment, ImageLimits, attach
from zebra_cot.clients.base import (
    CallError,
    ModelOptions,
    Reply,
    RunStoppedError,
    one_line,
)
from zebra_cot.clients.chat import WORDING, user_turn
from zebra_cot.clients.prompts import Form, Prompt
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest

DEFAULT_CONCURRENCY = 8

_NO_KEY = "no-key"
# These would ask another model or question, pay for replies that go unread, or store a key.
_RESERVED = frozenset({"model", "messages", "stream", "n", "candidate_count", "http_options"})
# Services report these under 400 or 429, which otherwise concern one request.
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)")
_BAD_MODEL = re.compile(r"model_not_found|invalid model|unexpected model name|is pinned to", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_RETRY_DELAY = re.compile(r"retryDelay\W{1,4}(\d{1,9}(?:\.\d+)?)s")


class ApiModel(ABC):
    """The clients' own retries are off, so that each attempt is seen and counted."""

    kind: ClassVar[str]
    default_url: ClassVar[str]
    url_variable: ClassVar[str]
    key_variables: ClassVar[Sequence[str]]
    image_limits: ClassVar[ImageLimits]

    def __init__(self, model: str, options: ModelOptions) -> None:
        options.refuse(f"{self.kind}:{model}", "processor_options", "dtype")
        if reserved := sorted(_RESERVED & options.options.keys()):
            raise InputError(f"zebra-cot sets {reserved[0]!r} itself. Leave out that --option.")
        self._model = model
        self._options = options
        self._url = _checked(options.base_url or os.getenv(self.url_variable) or self.default_url)
        self._request = self.request_settings(options)
        self._lock = threading.Lock()
        self._client: Any = None
        self._key = _NO_KEY
        self.name = options.name or f"{self.kind}:{model}"
        self.concurrency = options.concurrency or DEFAULT_CONCURRENCY
        self.settings: dict[str, Any] = {
            "kind": self.kind,
            "model": model,
            "base_url": self._url,
            "request": self._request,
            **WORDING,
        }
        # The maker's own address says which model this is, so there a name is only a label.
        server = options.name if options.name and self._url != self.default_url else self._url
        self.fingerprint = digest(self.settings | {"base_url": server})

    @abstractmethod
    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        """What each request holds beside the model and the prompt, as JSON values."""

    @abstractmethod
    def connect(self, key: str, url: str, timeout: float) -> Any:
        """The maker's client."""

    @abstractmethod
    def send(self, client: Any, content: list[str | Attachment], form: Form | None) -> Reply:
        """Make one request. Raise CallError if the service withholds the reply."""

    def reply(self, prompt: Prompt, seed: int) -> Reply:
        content = attach(user_turn(prompt), self.image_limits)
        client = self._connected()
        try:
            reply = self.send(client, content, prompt.form)
        except CallError:
            raise
        except Exception as error:  # the clients pass on errors of their HTTP and JSON libraries
            raise self._explained(error) from None
        # A model that spends its whole limit on hidden thinking has replied, and was paid for.
        if not (reply.text.strip() or reply.truncated):
            raise CallError("The reply was empty.", transient=True, paid=reply)
        resized = sum(isinstance(part, Attachment) and part.resized for part in content)
        return replace(reply, images_resized=resized)

    def _connected(self) -> Any:
        """Connect on first use, so that a dry run or a finished one needs no key."""
        with self._lock:
            if self._client is None:
                self._key = self._read_key()
                self._client = self.connect(self._key, self._url, self._options.timeout)
        return self._client

    def _read_key(self) -> str:
        named = self._options.api_key_env
        for variable in [named] if named else self.key_variables:
            if key := os.getenv(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise RunStoppedError(f"{variable} holds characters that no key has.")
                return key
        if named:
            # The name is not repeated, in case it is the key itself.
            raise RunStoppedError("--api-key-env takes the name of a variable that is set.")
        if self._url == self.default_url:
            raise RunStoppedError(f"{self.name} needs a key. Set {self.key_variables[0]}.")
        return _NO_KEY

    def _explained(self, error: Exception) -> Exception:
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        response = getattr(error, "response", None)
        # The clients' messages leave out a body that is not in their maker's own form.
        said = getattr(response, "text", "") or str(error)
        said = said.replace(self._key, "[key]") if len(self._key) > 5 else said
        if not isinstance(status, int):
            return CallError(f"{type(error).__name__} at {self._url}: {said}", transient=True)
        remedy = None
        if status in (401, 403) or _BAD_KEY.search(said):
            remedy = f"Check the key in {self._options.api_key_env or self.key_variables[0]}."
        elif status in (404, 405) or (status == 400 and _BAD_MODEL.search(said)):
            remedy = f"Check the model name, {self._model!r}, and the address, {self._url}."
        elif status == 402 or _NO_CREDIT.search(said):
            remedy = "The account is out of credit. The replies so far are saved."
        if remedy:
            return RunStoppedError(f"{self.name} refused the call. {remedy} {one_line(said)}")
        headers = getattr(response, "headers", {})
        transient = status in (408, 409, 429) or status >= 500
        return CallError(f"HTTP {status}: {said}", transient, retry_after(headers, said))


def retry_after(headers: Any, body: str) -> float | None:
    """The pause that a service asks for, in seconds. Gemini gives it in the body."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * scale
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, moment.timestamp() - time.time())
    delay = _RETRY_DELAY.search(body)
    return float(delay[1]) if delay else None


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _checked(url: str) -> str:
    usage = "--base-url takes an address such as http://localhost:8000/v1"
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError(f"{usage}.")
    if "@" in parts.netloc or parts.query:
        raise InputError(f"{usage}. It is stored with the results, so give a key by --api-key-env.")
    return url.strip().rstrip("/")
