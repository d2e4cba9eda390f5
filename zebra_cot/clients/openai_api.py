"""OpenAI's Chat Completions, and compatible servers such as vLLM."""

import json
from typing import Any

from zebra_cot.clients.api_model import TOOL_CALL, ApiModel, sdk_arguments
from zebra_cot.clients.attachments import Attachment, ImageLimits
from zebra_cot.clients.base import CallError, Reply
from zebra_cot.clients.endpoint import Provider
from zebra_cot.clients.prompts import ResponseSchema
from zebra_cot.errors import needs_extra

with needs_extra("api"):
    import openai


class OpenAIModel(ApiModel):
    kind = "openai"
    provider = Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS"
    )
    image_limits = ImageLimits(picture_bytes=20_000_000, request_bytes=50_000_000)
    max_tokens_name = "max_completion_tokens"  # reasoning models refuse max_tokens

    def connect(self, key: str, url: str, timeout: float) -> Any:
        headers: dict[str, Any] = {}
        if not self._endpoint.gets_provider_key:
            names = ["OpenAI-Organization", "OpenAI-Project", *self._endpoint.environment_headers]
            headers = {name: openai.omit for name in names if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {key}"
        arguments = sdk_arguments(openai, key, url, timeout)
        return openai.OpenAI(default_headers=headers, **arguments).chat.completions

    def send(self, content: list[str | Attachment], schema: ResponseSchema | None) -> Reply:
        parts = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {
                "type": "image_url",
                "image_url": {"url": f"data:{part.media_type};base64,{part.base64}"},
            }
            for part in content
        ]
        # The messages go in extra_body to skip the SDK's type checks, a third of its CPU time.
        body = {**self._body, "messages": [{"role": "user", "content": parts}]}
        if schema:
            body["messages"].insert(0, {"role": "system", "content": schema.instruction})
            body["response_format"] = _response_format(schema)
        response = self._client.create(
            model=self._model, messages=[], extra_body=body, **self._transport
        )
        # The SDK does not validate what it receives: a proxy's page comes back as a string.
        if not getattr(response, "choices", None):
            if isinstance(error := getattr(response, "error", None), dict):
                raise _ErrorInBodyError(error)
            raise CallError("The response was not a chat completion.", transient=True)
        choice, usage = response.choices[0], response.usage
        # A filtered reply may come without any message.
        text, refusal = (getattr(choice.message, name, "") or "" for name in ("content", "refusal"))
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        reply = Reply(
            [text],
            truncated=choice.finish_reason == "length",
            input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
            output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        )
        if choice.finish_reason == "content_filter" or refusal:
            raise CallError(f"The reply was blocked: {refusal or 'content_filter'}", paid=reply)
        if any(getattr(choice.message, name, None) for name in ("tool_calls", "function_call")):
            raise CallError(TOOL_CALL, paid=reply)
        if choice.finish_reason in ("error", "abort"):
            raise CallError("The server broke off the reply.", transient=True, paid=reply)
        return reply


class _ErrorInBodyError(Exception):
    """OpenRouter sends HTTP 200 first, and reports an upstream error in the response body."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(json.dumps(error))
        self.code = error.get("code")


def _response_format(schema: ResponseSchema) -> dict[str, Any]:
    # The SDK's only public way to build a strict schema. Its `parse` raises on a truncated reply.
    tool = openai.pydantic_function_tool(schema.model)["function"]
    strict = {"name": tool["name"], "schema": tool["parameters"], "strict": True}
    return {"type": "json_schema", "json_schema": strict}
