"""The settings that a private run was started with. They are stored without their secrets, and completed later."""

import json
import os
import re
import shlex
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import SecretStr

from orchestrator.errors import InputError
from volks.client.archive import Launch
from volks.config.secrets import (
    COMMAND_SETTINGS,
    REDACTED,
    command_lines,
    provider_keys,
    redact,
    secrets_in_command,
    secrets_of,
)
from volks.config.settings import Settings, load_settings

# Names the variable that held the secret, if one did.
_GAP = re.compile(r"\[redacted(?::(\w+))?\]")


def to_store(settings: Settings) -> tuple[dict[str, Any], list[str]]:
    """The values that were given, and the names of those that are secret as a whole."""
    given = settings.model_fields_set - {"home", "repositories"}
    secret = {name for name in given if isinstance(getattr(settings, name), SecretStr)}
    stored = settings.model_dump(mode="json", include=given - secret)
    commands = {
        name: _each(stored[name], partial(_with_gaps, settings=settings)) for name in stored.keys() & COMMAND_SETTINGS
    }
    return redact(stored, provider_keys(settings)) | commands, sorted(secret)


def secret_commands(settings: Settings) -> dict[str, str]:
    """The variables through which another process gets the commands that cannot be stored whole."""
    variables = {}
    for name in COMMAND_SETTINGS:
        value = getattr(settings, name)
        if any(_with_gaps(line, settings) != line for line in command_lines(value)):
            variables[_variable(name)] = value if isinstance(value, str) else json.dumps(value)
    return variables


def settings_at_launch(launch: Launch, current: Settings, *, to_work: bool) -> Settings:
    """Raises `InputError` for a secret that must be given again. Only `to_work` needs more than the bus."""
    stored = dict(launch.settings)
    for name in stored.keys() & COMMAND_SETTINGS if to_work else ():
        stored[name] = _each(stored[name], partial(_completed, name=name, launch=launch, current=current))
    # A run can still be cancelled when its repository is gone.
    settings = load_settings(launch.repo if to_work or (launch.repo and launch.repo.is_dir()) else None, **stored)
    needed = [name for name in launch.variables if to_work or name == "redis_url"]
    if missing := [_variable(name) for name in needed if getattr(settings, name) is None]:
        raise InputError(f"Run {launch.run_id} was started with {', '.join(missing)}; set the same again")
    redis_url = settings.redis_url if "redis_url" in launch.variables else None
    # On the user's own Redis, a namespace keeps runs from taking each other's tasks.
    return settings.model_copy(update={"redis_url": redis_url, "namespace": f"{settings.namespace}-{launch.run_id}"})


def _each(setting: str | list[str] | None, change: Callable[[str], str]) -> str | list[str] | None:
    return [change(line) for line in setting] if isinstance(setting, list) else setting and change(setting)


def _with_gaps(line: str, settings: Settings) -> str:
    names = {secret: name for secret, name in secrets_of(os.environ).items() if os.environ[name] == secret}
    names |= {secret: name for secret, name in secrets_in_command(line).items() if name}
    words = gapped = _words(line)
    for secret in sorted(names, key=len, reverse=True):
        gapped = [word.replace(secret, f"[redacted:{names[secret]}]") for word in gapped]
    gapped = redact(gapped, provider_keys(settings))
    return line if gapped == words else shlex.join(gapped)


def _completed(stored: str, name: str, launch: Launch, current: Settings) -> str:
    """The same command given again, with any secret in its gaps; or else the stored one, filled from variables."""
    if not _GAP.search(stored):
        return stored
    for settings in (current, load_settings(launch.repo)):
        for line in command_lines(getattr(settings, name)):
            if _outline(_with_gaps(line, settings)) == _outline(stored):
                return line
    variables = list(dict.fromkeys(_GAP.findall(stored)))
    if all(os.environ.get(variable) for variable in variables):
        return shlex.join(_GAP.sub(lambda gap: os.environ[gap[1]], word) for word in _words(stored))
    either = f"{' and '.join(variables)} to the secret, or " if all(variables) else ""
    raise InputError(
        f"Run {launch.run_id} was started with a secret in {name}, which Volks does not store. "
        f"Set {either}{_variable(name)} to the whole command again: {stored}"
    )


def _outline(line: str) -> list[str]:
    return [_GAP.sub(REDACTED, word) for word in _words(line)]


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return [line]


def _variable(setting: str) -> str:
    return f"VOLKS_{setting.upper()}"
