"""Models behind one small interface. An SDK is imported only when the settings name its provider."""

from volks.config.settings import Settings
from volks.llm.advisor import ModelAdvisor
from volks.llm.provider import ModelError, Provider, Reply, Turn

__all__ = ["ModelAdvisor", "ModelError", "Provider", "Reply", "Turn", "advisor_for", "provider_for"]


def provider_for(settings: Settings) -> Provider | None:
    """None under `rules`. Nothing is checked or contacted until the first request."""
    if settings.model.startswith("openai:"):
        from volks.llm.openai_api import OpenAIProvider

        return OpenAIProvider(settings)
    if settings.model.startswith("anthropic:"):
        from volks.llm.anthropic_api import AnthropicProvider

        return AnthropicProvider(settings)
    return None


def advisor_for(settings: Settings) -> ModelAdvisor | None:
    """None under `rules`."""
    provider = provider_for(settings)
    return ModelAdvisor(provider, settings.reply_tokens) if provider else None
