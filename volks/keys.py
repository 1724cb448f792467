"""Keeps provider keys and passwords out of test commands, messages and files."""

import os
import re
from typing import Any

from orchestrator.git import REPOSITORY_VARIABLES
from volks.settings import Settings

REDACTED = "[redacted]"

_PROVIDERS = "OPENAI|AZURE_OPENAI|ANTHROPIC|CLAUDE|CODEX|QODER|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI|AIDER"
_PROVIDER_KEY = re.compile(rf"({_PROVIDERS})_\w*(KEY|TOKEN)")


def command_environment(*, with_provider_keys: bool) -> dict[str, str]:
    """This process's variables, less those that configure Volks. A coding agent needs its key; tests do not."""
    return {
        name: value
        for name, value in os.environ.items()
        if not _is_ours(name) and (with_provider_keys or not _PROVIDER_KEY.fullmatch(name))
    }


def provider_keys(settings: Settings) -> list[str]:
    values = [value for name, value in os.environ.items() if _PROVIDER_KEY.fullmatch(name)]
    values += [settings.model_key.get_secret_value()] if settings.model_key else []
    # Local servers are given words such as "ollama" for a key, and those must survive in ordinary text.
    return [value for value in values if len(value) >= 16 or (len(value) >= 8 and re.search(r"\d|^sk-", value))]


def redact(value: Any, keys: list[str]) -> Any:
    """A copy of JSON-like data without the keys."""
    if not keys:
        return value
    if isinstance(value, str):
        return re.sub("|".join(map(re.escape, keys)), REDACTED, value)
    if isinstance(value, dict):
        return {name: redact(item, keys) for name, item in value.items()}
    return [redact(item, keys) for item in value] if isinstance(value, list) else value


def _is_ours(name: str) -> bool:
    return name in REPOSITORY_VARIABLES or name.startswith(("VOLKS_", "RAY_"))
