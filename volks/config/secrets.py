"""Keeps provider keys and passwords out of test commands, messages and files."""

import os
import re
from typing import Any

from orchestrator.git import REPOSITORY_VARIABLES
from volks.config.settings import Settings

REDACTED = "[redacted]"

_PROVIDERS = (
    "OPENAI|AZURE_OPENAI|ANTHROPIC|CLAUDE|CODEX|QODER|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI|AIDER"
    "|OPENCODE|DASHSCOPE|TOGETHER|COHERE|FIREWORKS|MOONSHOT|CEREBRAS"
)
_PROVIDER_KEY = re.compile(rf"({_PROVIDERS})_\w*(KEY|TOKEN)")


def command_environment(*, with_provider_keys: bool) -> dict[str, str]:
    """This process's variables, less those that configure Volks. A coding agent needs its key; tests do not."""
    variables = {name: value for name, value in os.environ.items() if not _is_ours(name)}
    if with_provider_keys:
        return variables
    # VOLKS_MODEL_KEY=$MY_GATEWAY leaves the same key under a name that cannot be known.
    keys = _real_keys(os.environ.get("VOLKS_MODEL_KEY", ""))
    return {name: value for name, value in variables.items() if not _PROVIDER_KEY.fullmatch(name) and value not in keys}


def provider_keys(settings: Settings) -> list[str]:
    return _real_keys(settings.model_key.get_secret_value() if settings.model_key else "")


def _real_keys(model_key: str) -> list[str]:
    values = [*(value for name, value in os.environ.items() if _PROVIDER_KEY.fullmatch(name)), model_key]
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
