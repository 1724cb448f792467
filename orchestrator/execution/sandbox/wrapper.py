"""A command line of the user's own that is put before each command, such as one that starts a container."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import orchestrator
from orchestrator.execution.command import Command
from orchestrator.execution.sandbox.access import Access


@dataclass(frozen=True)
class Wrapper:
    line: Command

    def prefix(self, access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
        line = self.line.filled("{container_options}", _container_options(access, folder, environment))
        line = line.filled("{writable}", [os.fspath(access.writable[0])]).filled("{workdir}", [os.fspath(folder)])
        assignments = [f"{name}={value}" for name, value in line.variables.items()]
        return [*(["env", *assignments] if assignments else []), *line.arguments]


def _container_options(access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
    """For Docker and Podman. An image brings its own programs and variables, so only what Volks adds goes in."""
    plugins = Path(orchestrator.__file__).parent
    added = [name for name, value in environment.items() if os.environ.get(name) != value]
    return [
        *(f"--volume={path}:{path}" for path in access.writable if path.exists()),
        f"--volume={plugins}:{plugins}:ro",
        *(f"--env={name}" for name in added),
        f"--workdir={folder}",
        *([] if access.network else ["--network=none"]),
    ]
