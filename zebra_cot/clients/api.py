"""What the three services' models share: settings, the connection, and checks on a reply."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from zebra_cot.clients.attachments import Attachment, ImageLimits, attach
from zebra_cot.clients.base import CallError, ModelOptions, Reply, RunStoppedError
from zebra_cot.clients.chat import WORDING, user_turn
from zebra_cot.clients.endpoint import NO_KEY, Endpoint, Provider, refuse_redirect_elsewhere
from zebra_cot.clients.failures import http_failure
from zebra_cot.clients.prompts import Prompt, ResponseSchema
from zebra_cot.clients.redaction import redacted, scrub_message, scrub_reply, secrets_in
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest

DEFAULT_CONCURRENCY = 8
HTTP_HOOKS = {"response": [refuse_redirect_elsewhere]}
TOOL_CALL = "The model called a tool, which zebra-cot does not run. Leave out the option for tools."

# These would ask another model, question or server, or pay for replies that go unread.
_RESERVED = frozenset({"model", "messages", "stream", "n", "candidate_count", "http_options"})
# As in the OpenAI and Anthropic clients, these options are no part of the request's body.
_ENVELOPE = ("extra_headers", "extra_query")


class ApiModel(ABC):
    """The clients' own retries are off, so that each attempt is seen and counted."""

    kind: ClassVar[str]
    maker: ClassVar[Provider]
    image_limits: ClassVar[ImageLimits]

    def __init__(self, model: str, options: ModelOptions) -> None:
        options.reject_unsupported(f"{self.kind}:{model}", "processor_options", "dtype")
        if reserved := sorted(_RESERVED & options.options.keys()):
            raise InputError(f"zebra-cot sets {reserved[0]!r} itself. Leave out that --option.")
        self._model = model
        self._options = options
        self._endpoint = Endpoint(self.maker, options.base_url, options.api_key_env)
        self._request = self.request_settings(options)
        self._body = {name: value for name, value in self._request.items() if name not in _ENVELOPE}
        self._envelope = _envelope(self._request)
        self._secrets = [*secrets_in(self._request), *self._endpoint.environment_headers.values()]
        self._lock = threading.Lock()
        self._client: Any = None
        self.name = options.name or f"{self.kind}:{model}"
        self.concurrency = options.concurrency or DEFAULT_CONCURRENCY
        self.settings: dict[str, Any] = {
            "kind": self.kind,
            "model": model,
            "base_url": self._endpoint.url,
            "request": redacted(self._request),
            **WORDING,
        }
        self.fingerprint = self._fingerprint_of(self._request)

    @abstractmethod
    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        """What each request holds beside the model and the prompt, as JSON values."""

    @abstractmethod
    def connect(self, key: str, url: str, timeout: float) -> Any:
        """The maker's client, with `HTTP_HOOKS`."""

    @abstractmethod
    def send(
        self, client: Any, content: list[str | Attachment], form: ResponseSchema | None
    ) -> Reply:
        """Make one request. Raise CallError if the reply is withheld, or ends in a tool call."""

    def reply(self, prompt: Prompt, seed: int) -> Reply:
        content = attach(user_turn(prompt), self.image_limits)
        client = self._connected()
        try:
            reply = self.send(client, content, prompt.response_schema)
        except CallError as error:
            said = scrub_message(str(error), self._secrets)
            raise CallError(said, error.transient, paid=error.paid) from None
        except Exception as error:  # the clients pass on errors of their HTTP and JSON libraries
            raise self._explained(error) from None
        # A model that spends its whole limit on hidden thinking has replied, and was paid for.
        if not (reply.text.strip() or reply.truncated):
            raise CallError("The reply was empty.", transient=True, paid=reply)
        text = scrub_reply(reply.text, self._secrets)
        resized = sum(isinstance(part, Attachment) and part.resized for part in content)
        return replace(reply, parts=[text], images_resized=resized)

    def _fingerprint_of(self, request: Mapping[str, Any]) -> str:
        """Redacted values count too, since a header may choose the model."""
        name, url = self._options.name, self._endpoint.url
        # The maker's own address says which model this is, so there a name is only a label.
        server = name if name and url != self.maker.url else url
        return digest(self.settings | {"base_url": server, "request": request})

    def _connected(self) -> Any:
        """Connect on first use, so that a dry run or a finished one needs no key."""
        with self._lock:
            if self._client is None:
                key = self._endpoint.read_key()
                self._secrets += [key] * (key != NO_KEY)
                self._client = self.connect(key, self._endpoint.url, self._options.timeout)
        return self._client

    def _explained(self, error: Exception) -> Exception:
        # What a hook raises, two of the clients wrap as a connection error.
        for cause in (error, error.__cause__):
            if isinstance(cause, RunStoppedError):
                return cause
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        response = getattr(error, "response", None)
        # The clients' messages leave out a body that is not in their maker's own form.
        said = scrub_message(getattr(response, "text", "") or str(error), self._secrets)
        if not isinstance(status, int):
            where = f"{type(error).__name__} at {self._endpoint.url}"
            return CallError(f"{where}: {said}", transient=True)
        headers = getattr(response, "headers", {})
        return http_failure(status, said, headers, f"{self.kind}:{self._model}", self._endpoint)


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _envelope(request: Mapping[str, Any]) -> dict[str, Any]:
    envelope = {name: request[name] for name in _ENVELOPE if name in request}
    for name, pairs in envelope.items():
        if not isinstance(pairs, Mapping) or not all(
            isinstance(text, str) and re.fullmatch(r"[ -~]*", text)
            for text in (*pairs, *pairs.values())
        ):
            raise InputError(f'{name} takes a JSON object of ASCII strings: {{"NAME": "VALUE"}}.')
    if secrets_in(envelope.get("extra_query", {})):
        raise InputError(
            "extra_query must hold no secret, since clients and servers log addresses. "
            "Give it by --api-key-env or in extra_headers."
        )
    return envelope
