"""The Gemini Developer API."""

from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema

from zebra_cot.clients.api_model import HTTP_HOOKS, TOOL_CALL, ApiModel
from zebra_cot.clients.attachments import Attachment, ImageLimits
from zebra_cot.clients.base import CallError, ModelOptions, Reply
from zebra_cot.clients.endpoint import Provider
from zebra_cot.clients.prompts import ResponseSchema
from zebra_cot.errors import InputError, check_known, needs_extra

with needs_extra("api"):
    from google.genai import Client, types

_NORMAL_ENDS = ("STOP", "MAX_TOKENS", "FINISH_REASON_UNSPECIFIED")
_TRANSIENT_ENDS = ("OTHER", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")


class GeminiModel(ApiModel):
    kind = "gemini"
    provider = Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    )
    image_limits = ImageLimits(picture_bytes=7_000_000, request_bytes=20_000_000)
    max_tokens_name = "max_output_tokens"

    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        for name in options.options:
            check_known("option", name, types.GenerateContentConfig.model_fields)
        settings = super().request_settings(options)
        try:
            self._config = types.GenerateContentConfig.model_validate(
                {**settings, "automatic_function_calling": {"disable": True}}
            )
        except ValidationError as error:
            # The error's own text repeats the value, which may be a secret.
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise InputError(
                f"Gemini does not take that --option. {where}: {first['msg']}"
            ) from None
        return settings

    def connect(self, key: str, url: str, timeout: float) -> Any:
        # Given no retry_options, the SDK makes one attempt.
        http = types.HttpOptions(
            base_url=url,
            timeout=max(1, round(1000 * timeout)),
            client_args={"event_hooks": HTTP_HOOKS},
        )
        return Client(vertexai=False, api_key=key, http_options=http)

    def send(self, content: list[str | Attachment], schema: ResponseSchema | None) -> Reply:
        parts = [
            types.Part(text=part)
            if isinstance(part, str)
            else types.Part.from_bytes(data=part.data, mime_type=part.media_type)
            for part in content
        ]
        config = self._config.model_copy(update=_structured(schema)) if schema else self._config
        response = self._client.models.generate_content(
            model=self._model, contents=types.Content(role="user", parts=parts), config=config
        )
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        end = candidate.finish_reason.value if candidate.finish_reason else "STOP"
        output = (candidate.content and candidate.content.parts) or []
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        reply = Reply(
            ["".join(part.text for part in output if part.text and not part.thought)],
            truncated=end == "MAX_TOKENS",
            input_tokens=usage.prompt_token_count or 0,
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        )
        # The SDK raises on neither a blocked prompt nor a blocked reply.
        if response.prompt_feedback and (reason := response.prompt_feedback.block_reason):
            raise CallError(f"The prompt was blocked: {reason.value}", paid=reply)
        if end not in _NORMAL_ENDS:
            raise CallError(f"The reply was blocked: {end}", end in _TRANSIENT_ENDS, paid=reply)
        if any(part.function_call for part in output):
            raise CallError(TOOL_CALL, paid=reply)
        return reply


class _GeminiSchema(GenerateJsonSchema):
    """Gemini reads `enum`, but not `const`."""

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        literal = super().literal_schema(schema)
        if "const" in literal:
            literal["enum"] = [literal.pop("const")]
        return literal


def _structured(schema: ResponseSchema) -> dict[str, Any]:
    return {
        "system_instruction": schema.instruction,
        "response_mime_type": "application/json",
        "response_json_schema": schema.model.model_json_schema(schema_generator=_GeminiSchema),
    }
