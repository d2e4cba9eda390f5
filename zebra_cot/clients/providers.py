"""The API providers, by the prefix of a model's name, as in openai:gpt-5."""

from zebra_cot.clients.base import Model, ModelOptions

PROVIDERS = ("anthropic", "gemini", "openai")


def open_api_model(kind: str, name: str, options: ModelOptions) -> Model:
    # Each SDK takes a second or more to import.
    if kind == "anthropic":
        from zebra_cot.clients.anthropic_api import AnthropicModel

        return AnthropicModel(name, options)
    if kind == "gemini":
        from zebra_cot.clients.gemini_api import GeminiModel

        return GeminiModel(name, options)
    from zebra_cot.clients.openai_api import OpenAIModel

    return OpenAIModel(name, options)
