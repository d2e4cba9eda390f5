"""The Gemini Developer API."""

from typing import Any

from zebra_cot.clients.api import HTTP_HOOKS, TOOL_CALL, ApiModel, given
from zebra_cot.clients.attachments import Attachment, ImageLimits
from zebra_cot.clients.base import CallError, ModelOptions, Reply
from zebra_cot.clients.endpoint import Provider
from zebra_cot.clients.prompts import ResponseSchema
from zebra_cot.errors import InputError, check_known, needs_extra

with needs_extra("api"):
    from google.genai import Client, types
    from pydantic import ValidationError
    from pydantic.json_schema import GenerateJsonSchema

_ORDINARY_ENDS = ("STOP", "MAX_TOKENS", "FINISH_REASON_UNSPECIFIED")
_MISHAPS = ("OTHER", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")


class GeminiModel(ApiModel):
    kind = "gemini"
    maker = Provider(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    )
    image_limits = ImageLimits(picture_bytes=7_000_000, request_bytes=20_000_000)

    def request_settings(self, options: ModelOptions) -> dict[str, Any]:
        for name in options.options:
            check_known("option", name, types.GenerateContentConfig.model_fields)
        usual = given(max_output_tokens=options.max_new_tokens, temperature=options.temperature)
        settings = {**usual, **options.options}
        try:
            self._config = types.GenerateContentConfig.model_validate(
                {**settings, "automatic_function_calling": {"disable": True}}
            )
        except ValidationError as error:
            # The error's own text repeats the value, which may be a secret.
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise InputError(
                f"Gemini does not take that --option. {where}: {fault['msg']}"
            ) from None
        return settings

    def connect(self, key: str, url: str, timeout: float) -> Any:
        # Given no retry_options, the client makes one attempt.
        http = types.HttpOptions(
            base_url=url,
            timeout=max(1, round(1000 * timeout)),
            client_args={"event_hooks": HTTP_HOOKS},
        )
        return Client(vertexai=False, api_key=key, http_options=http)

    def send(
        self, client: Any, content: list[str | Attachment], form: ResponseSchema | None
    ) -> Reply:
        parts = [
            types.Part(text=part)
            if isinstance(part, str)
            else types.Part.from_bytes(data=part.data, mime_type=part.media_type)
            for part in content
        ]
        config = self._config.model_copy(update=_structured(form)) if form else self._config
        response = client.models.generate_content(
            model=self._model, contents=types.Content(role="user", parts=parts), config=config
        )
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        end = candidate.finish_reason.value if candidate.finish_reason else "STOP"
        written = (candidate.content and candidate.content.parts) or []
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        reply = Reply(
            ["".join(part.text for part in written if part.text and not part.thought)],
            truncated=end == "MAX_TOKENS",
            input_tokens=usage.prompt_token_count or 0,
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
        )
        # The client raises on neither a blocked prompt nor a blocked reply.
        if response.prompt_feedback and (reason := response.prompt_feedback.block_reason):
            raise CallError(f"The prompt was blocked: {reason.value}", paid=reply)
        if end not in _ORDINARY_ENDS:
            raise CallError(f"The reply was blocked: {end}", end in _MISHAPS, paid=reply)
        if any(part.function_call for part in written):
            raise CallError(TOOL_CALL, paid=reply)
        return reply


class _GeminiSchema(GenerateJsonSchema):
    """Gemini reads `enum`, but not `const`."""

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        literal = super().literal_schema(schema)
        if "const" in literal:
            literal["enum"] = [literal.pop("const")]
        return literal


def _structured(form: ResponseSchema) -> dict[str, Any]:
    return {
        "system_instruction": form.instruction,
        "response_mime_type": "application/json",
        "response_json_schema": form.schema.model_json_schema(schema_generator=_GeminiSchema),
    }
