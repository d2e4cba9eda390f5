"""Anthropic's Messages API."""

from typing import Any

from zebra_cot.clients.api_model import TOOL_CALL, ApiModel, sdk_arguments
from zebra_cot.clients.attachments import Attachment, ImageLimits
from zebra_cot.clients.base import CallError, ModelOptions, Reply
from zebra_cot.clients.endpoint import Provider
from zebra_cot.clients.prompts import ResponseSchema
from zebra_cot.errors import InputError, needs_extra

with needs_extra("api"):
    import anthropic

# The API has no default of its own, and counts hidden thinking against the cap.
DEFAULT_MAX_TOKENS = 32_000
# The default of version 0.1.0, whose cached replies stay valid.
_STORED_MAX_TOKENS = 8192
# The SDK's estimate of the slowest reply: an hour for 128,000 tokens.
_SECONDS_PER_TOKEN = 3600 / 128_000


class AnthropicModel(ApiModel):
    kind = "anthropic"
    provider = Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_CUSTOM_HEADERS",
    )
    image_limits = ImageLimits(
        picture_bytes=5_000_000,
        request_bytes=32_000_000,
        side=8000,
        many_images=20,
        side_if_many=2000,
    )
    max_tokens_name = "max_tokens"

    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options)
        if options.max_new_tokens is None and "max_tokens" not in options.options:
            stored = self._fingerprint_of(self._request | {"max_tokens": _STORED_MAX_TOKENS})
            self.fingerprint = f"{self.fingerprint} {stored}"

    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        settings = {"max_tokens": DEFAULT_MAX_TOKENS, **super().request_settings(options)}
        if not isinstance(settings["max_tokens"], int):
            raise InputError("The option max_tokens takes a whole number.")
        return settings

    def connect(self, key: str, url: str, timeout: float) -> Any:
        if timeout == ModelOptions.timeout:
            timeout = max(timeout, self._request["max_tokens"] * _SECONDS_PER_TOKEN)
        headers: dict[str, Any] = {}
        if not self._endpoint.gets_provider_key:
            names = self._endpoint.environment_headers
            headers = {
                name: key if name.lower() == "x-api-key" else anthropic.omit for name in names
            }
        # Without an explicit timeout, the SDK refuses a large max_tokens unless it streams.
        arguments = sdk_arguments(anthropic, key, url, timeout)
        return anthropic.Anthropic(default_headers=headers, **arguments).messages

    def send(self, content: list[str | Attachment], schema: ResponseSchema | None) -> Reply:
        parts = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {
                "type": "image",
                "source": {"type": "base64", "media_type": part.media_type, "data": part.base64},
            }
            for part in content
        ]
        body = dict(self._body)
        if schema:
            output = {"type": "json_schema", "schema": anthropic.transform_schema(schema.model)}
            body["system"] = schema.instruction
            body["output_config"] = {**body.get("output_config", {}), "format": output}
        # `create` has no argument for the temperature, which only some models take.
        message = self._client.create(
            model=self._model,
            max_tokens=self._request["max_tokens"],
            messages=[{"role": "user", "content": parts}],
            extra_body=body,
            **self._transport,
        )
        usage = message.usage
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        reply = Reply(
            ["".join(block.text for block in message.content if block.type == "text")],
            truncated=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
            input_tokens=usage.input_tokens + cached,
            output_tokens=usage.output_tokens,
        )
        if message.stop_reason == "refusal":
            raise CallError("The reply was blocked: refusal", paid=reply)
        # Server-side tools use other block types, but may pause a long turn.
        if message.stop_reason == "pause_turn" or any(
            b.type == "tool_use" for b in message.content
        ):
            raise CallError(TOOL_CALL, paid=reply)
        return reply
