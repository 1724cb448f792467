"""Keeps keys, tokens and passwords out of test commands, messages and files. See docs/reference/safety.md."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from pydantic import SecretStr

from orchestrator.execution.sandbox.policy import OFF
from orchestrator.git import REPOSITORY_VARIABLES
from orchestrator.text import decode_text
from volks.config.settings import Settings

REDACTED = "[redacted]"
COMMAND_SETTINGS = (*(name for name in Settings.model_fields if "_command" in name), "analyzer", "sandbox")
"""Each is a command line, or a list of them."""

_PROVIDERS = (
    "OPENAI|AZURE_OPENAI|ANTHROPIC|CLAUDE|CODEX|QODER|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI|AIDER"
    "|OPENCODE|DASHSCOPE|TOGETHER|COHERE|FIREWORKS|MOONSHOT|CEREBRAS"
)
_PROVIDER_KEY = re.compile(rf"({_PROVIDERS})_\w*(KEY|TOKEN)")
_SECRET_WORDS = re.compile(
    r"(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEYS?)(?:_|$)"
    r"|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(?:_|$)|_PWD$"
)
_NOT_THE_SECRET_ITSELF = re.compile(
    r"^GIT_CONFIG_KEY|(?:PUBLIC|CACHE|PROJECT|SORT|PARTITION)_KEY"
    r"|(?<!WEBHOOK)_(?:URL|URI|FILE|PATH|DIR|SOCK|NAME|USER|HOST|MODE|TYPE|METHOD|ENDPOINT|PROVIDER|BUDGET)$"
)
_PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*:([^\s/]+)@")
_VALUE = r"""(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+))"""
_ASSIGNED = re.compile(rf"""(?<![\w-])(?:(?:--)?([A-Za-z][\w-]*)["']?(?:=|: ?)|--([\w-]+) |(?i:bearer) )(?={_VALUE})""")
# A provider's prefix, and then a stretch that no ordinary name has: 16 letters and digits, with a digit among them.
_TOKEN = re.compile(
    r"""
      -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY-----(?:\\n|[\sA-Za-z0-9+/=]){64,}(?:-----END[ A-Z]{0,40}-----)?
    | (?<![A-Za-z0-9])(?:
          (?:(?:sk|xox[a-z]|xapp|glpat|pypi|xai|pplx|nvapi|csk)-|(?:[sr]k_live|gh[pousr]|github_pat|hf|npm|gsk)_|ya29\.)
          (?=[\w-]{0,120}?(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16})[\w-]+
        | A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9]) | AIza[\w-]{35} | eyJ[\w-]{16,2000}\.eyJ[\w-]{16,}\.[\w-]{16,}
      )
    """,
    re.VERBOSE | re.ASCII,
)
_SHORTEST_REMNANT = 12
_MADE_UP = re.compile("example|fake|dummy|test|xxxx|0000|1234|abcd", re.IGNORECASE)
# These name a commit, a blob or a file. A password that equals a part of one must not break the run.
_IDENTIFYING_FIELDS = frozenset(
    {"commit", "commits", "digest", "repository", "folder", "branch", "files", "target_files", "test_files"}
)


def command_environment(*, with_provider_keys: bool) -> dict[str, str]:
    """This process's variables, less those that configure Volks. A coding agent needs its key; tests do not."""
    variables = {name: value for name, value in os.environ.items() if not _is_ours(name)}
    if with_provider_keys:
        return variables
    # VOLKS_MODEL_KEY=$MY_GATEWAY leaves the same key under a name that cannot be known.
    keys = [key for key in [os.environ.get("VOLKS_MODEL_KEY", "")] if _could_be_secret(key)]
    return {name: value for name, value in variables.items() if not _PROVIDER_KEY.fullmatch(name) and value not in keys}


def project_environment(settings: Settings) -> dict[str, str]:
    """For tests and the setup command. In a sandbox, they get no variable that holds a secret."""
    variables = command_environment(with_provider_keys=False)
    if settings.sandbox == OFF:
        return variables
    return {name: value for name, value in variables.items() if not secrets_of({name: value})}


def provider_keys(settings: Settings) -> list[str]:
    """Every secret that is known by its value."""
    found = [*secrets_of(os.environ)]
    for name, value in settings:
        if isinstance(value, SecretStr):
            found += secrets_of({name: value.get_secret_value()})
        elif name in COMMAND_SETTINGS:
            for line in command_lines(value):
                found += secrets_in_command(line)
    for text in _variable_files(settings):
        found += _assigned_secrets(text)
    return list(dict.fromkeys(found))


def command_lines(setting: str | list[str] | None) -> list[str]:
    return [setting] if isinstance(setting, str) else setting or []


def secrets_of(variables: Mapping[str, str]) -> dict[str, str]:
    """Each secret, with the name of the variable that holds it or holds it inside a URL."""
    found = {}
    for name, value in variables.items():
        inside = _PASSWORD_IN_URL.findall(value) if "://" in value else []
        candidates = [*inside, *map(unquote, inside), *([value.strip()] if _is_secret_name(name) else [])]
        found.update(dict.fromkeys(filter(_could_be_secret, candidates), name))
    return found


def secrets_in_command(line: str) -> dict[str, str]:
    """Each secret that is written in a command line, with the variable's name if it is given to one."""
    words = line.split()
    with suppress(ValueError):
        words = shlex.split(line)
    text = " ".join(words)
    found = dict.fromkeys(_TOKEN.findall(text), "") | _assigned_secrets(text)
    for name, _, value in (word.partition("=") for word in words):
        if name.isidentifier():
            found |= secrets_of({name: value})
    return found


def redact(value: Any, keys: Sequence[str]) -> Any:
    """A copy of JSON-like data without the keys, and without anything that has the form of a well-known token."""
    forms = sorted({form for key in keys for form in _forms(key)}, key=len, reverse=True)
    return _without(value, forms)


def adds_secret(before: bytes, after: bytes, keys: Sequence[str]) -> bool:
    """A token that is only known by its form may be an example, which tests and documents need."""
    tokens = [token for token in _TOKEN.findall(after.decode("latin-1")) if not _MADE_UP.search(token[:200])]
    secrets = [*(token.encode("latin-1") for token in tokens), *map(os.fsencode, keys)]
    return any(secret in after and secret not in before for secret in secrets)


def _without(value: Any, forms: list[str]) -> Any:
    if isinstance(value, str):
        for form in forms:
            value = _without_remnants(value.replace(form, REDACTED), form)
        return _TOKEN.sub(REDACTED, value)
    if isinstance(value, dict):
        return {name: item if name in _IDENTIFYING_FIELDS else _without(item, forms) for name, item in value.items()}
    return [_without(item, forms) for item in value] if isinstance(value, list | tuple) else value


def _without_remnants(text: str, key: str) -> str:
    """Long output is cut to its end, which may begin in the middle of a key."""
    ending = key[-_SHORTEST_REMNANT:]
    if ending not in text or not re.search(r"\d", ending):
        return text
    *parts, last = text.split(ending)
    return REDACTED.join([*(_without_end_of(key.removesuffix(ending), part) for part in parts), last])


def _without_end_of(start: str, text: str) -> str:
    """Removes the longest ending that both have."""
    ends = (start[index:] for index in range(len(start) + 1))
    return text.removesuffix(next(filter(text.endswith, ends)))


def _forms(key: str) -> list[str]:
    """As it is, as JSON and URLs spell it, and line by line."""
    lines = [line for line in key.splitlines() if len(line) >= 16]
    return [key, json.dumps(key)[1:-1], quote(key, safe="", errors="replace"), *lines]


def _assigned_secrets(text: str) -> dict[str, str]:
    """From NAME=value, --name value, Header: value and the passwords of URLs."""
    found = secrets_of({"": text})
    for variable, flag, *values in _ASSIGNED.findall(text):
        value = "".join(values)
        if _is_secret_name(variable or flag or "TOKEN") and _could_be_secret(value):
            found[value] = variable if variable.isidentifier() and variable.isupper() else ""
    return found


def _variable_files(settings: Settings) -> Iterator[str]:
    """The `.env` files that Volks itself hands to commands."""
    for repository in settings.repositories.values():
        for name in [*settings.copy_paths, *settings.link_paths]:
            if ".env" in name:
                with suppress(OSError):
                    yield decode_text((repository / name).read_bytes())


def _is_secret_name(name: str) -> bool:
    name = name.upper().replace("-", "_")
    return bool(_SECRET_WORDS.search(name)) and not _NOT_THE_SECRET_ITSELF.search(name)


def _could_be_secret(value: str) -> bool:
    """Local servers are given words such as "ollama" for a key, and those must survive in ordinary text."""
    if value.startswith(("$", "~/", "./", "[")) or (value.startswith("/") and os.path.lexists(value)):
        return False
    is_a_word = re.fullmatch(r"(?!sk-)[a-z_-]+", value) is not None
    return len(value) >= (12 if is_a_word else 8)


def _is_ours(name: str) -> bool:
    return name in REPOSITORY_VARIABLES or name.startswith(("VOLKS_", "RAY_"))
