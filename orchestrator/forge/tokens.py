"""Finds the user's token for a server. A token from a variable goes only to the server that it is meant for."""

import os
import subprocess
import tempfile
from dataclasses import dataclass, field

from orchestrator.forge.projects import PUBLIC_HOSTS, Project

_VARIABLES = {"github": ("GH_TOKEN", "GITHUB_TOKEN"), "gitlab": ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GL_TOKEN")}
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_PROGRAMS = {"github": "gh", "gitlab": "glab"}
_ALL_VARIABLES = {*_VARIABLES["github"], *_VARIABLES["gitlab"], *_ENTERPRISE_VARIABLES, "OAUTH_TOKEN"}
_TIMEOUT = 10


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    source: str


def find_token(project: Project) -> Token | None:
    for variable in _variables_for(project):
        if value := os.environ.get(variable, "").strip():
            return Token(value, variable)
    return _stored_login(project)


def token_advice(project: Project) -> str:
    variable = _VARIABLES[project.kind][0]
    server = "" if _variables_for(project) else f" and VOLKS_FORGE_URL={project.server}"
    return f"set {variable}{server}, or run `{_PROGRAMS[project.kind]} auth login --hostname {project.host}`"


def _variables_for(project: Project) -> tuple[str, ...]:
    if project.host in PUBLIC_HOSTS:
        return _VARIABLES[project.kind]
    if not project.is_named:
        return ()
    return (*(_ENTERPRISE_VARIABLES if project.kind == "github" else ()), *_VARIABLES[project.kind])


def _stored_login(project: Project) -> Token | None:
    commands = {
        "github": ["gh", "auth", "token", f"--hostname={project.host}"],
        "gitlab": ["glab", "config", "get", "token", f"--host={project.host}"],
    }
    # With a token in a variable, they would give that one for any host.
    environment = {name: value for name, value in os.environ.items() if name not in _ALL_VARIABLES}
    environment |= {"GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "0", "GLAB_CHECK_UPDATE": "0", "DO_NOT_TRACK": "1"}
    try:
        done = subprocess.run(
            commands[project.kind],
            env=environment | {"GLAB_SEND_TELEMETRY": "0"},
            cwd=tempfile.gettempdir(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    words = done.stdout.split()
    return Token(words[0], f"your {_PROGRAMS[project.kind]} login") if not done.returncode and len(words) == 1 else None
