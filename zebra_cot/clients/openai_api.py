"""OpenAI's Chat Completions, and any server that speaks it, such as vLLM."""

import json
from typing import Any

from zebra_cot.clients.api import HTTP_HOOKS, TOOL_CALL, ApiModel, given
from zebra_cot.clients.attachments import Attachment, ImageLimits
from zebra_cot.clients.base import CallError, ModelOptions, Reply
from zebra_cot.clients.endpoint import Provider
from zebra_cot.clients.prompts import ResponseSchema
from zebra_cot.errors import needs_extra

with needs_extra("api"):
    import openai


class OpenAIModel(ApiModel):
    kind = "openai"
    maker = Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS"
    )
    image_limits = ImageLimits(picture_bytes=20_000_000, request_bytes=50_000_000)

    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        # Reasoning models refuse the older name, max_tokens.
        usual = given(max_completion_tokens=options.max_new_tokens, temperature=options.temperature)
        return {**usual, **options.options}

    def connect(self, key: str, url: str, timeout: float) -> Any:
        headers: dict[str, Any] = {}
        if not self._endpoint.gets_makers_key:
            names = ["OpenAI-Organization", "OpenAI-Project", *self._endpoint.environment_headers]
            headers = {name: openai.omit for name in names if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {key}"
        client = openai.OpenAI(
            api_key=key,
            base_url=url,
            timeout=timeout,
            max_retries=0,
            default_headers=headers,
            http_client=openai.DefaultHttpxClient(event_hooks=HTTP_HOOKS),
        )
        return client.chat.completions

    def send(
        self, client: Any, content: list[str | Attachment], form: ResponseSchema | None
    ) -> Reply:
        parts = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {
                "type": "image_url",
                "image_url": {"url": f"data:{part.media_type};base64,{part.base64}"},
            }
            for part in content
        ]
        # As an argument, the messages would be checked against every type that they could have,
        # which takes a third of the client's time.
        body = {**self._body, "messages": [{"role": "user", "content": parts}]}
        if form:
            body["messages"].insert(0, {"role": "system", "content": form.instruction})
            body["response_format"] = _response_format(form)
        response = client.create(model=self._model, messages=[], extra_body=body, **self._envelope)
        # The client does not validate what it receives: a proxy's page comes back as a string.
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
    """OpenRouter answers 200 before it asks the provider, and puts a later status in the body."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(json.dumps(error))
        self.code = error.get("code")


def _response_format(form: ResponseSchema) -> dict[str, Any]:
    # The client's one public way to a strict schema. Its `parse` would raise on a truncated reply.
    tool = openai.pydantic_function_tool(form.schema)["function"]
    schema = {"name": tool["name"], "schema": tool["parameters"], "strict": True}
    return {"type": "json_schema", "json_schema": schema}
