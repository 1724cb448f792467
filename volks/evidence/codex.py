"""Keeps the user's MCP servers from Codex when it is an analyzer."""

import json
import tomllib
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.text import decode_text
from volks.engines.output.codex import codex_home

_SYSTEM_FILES = (Path("/etc/codex/config.toml"), Path("/etc/codex/managed_config.toml"))


def without_mcp_servers() -> str:
    """A value for `--config` that switches each server off by name.

    Codex merges an empty table into the user's, and `--ignore-user-config` would also drop the user's provider.
    """
    names = {name for file in (*_SYSTEM_FILES, codex_home() / "config.toml") for name in _servers_in(file)}
    switches = ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in sorted(names))
    return f"mcp_servers={{{switches}}}"


def _servers_in(file: Path) -> list[str]:
    try:
        return list(tomllib.loads(decode_text(file.read_bytes())).get("mcp_servers", ()))
    except FileNotFoundError:
        return []
    except (OSError, tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError(f"Cannot read the MCP servers in {file}: {error}") from None
