"""What tests, the setup command and a coding agent may each reach."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import VolksError
from orchestrator.execution.command import Command
from orchestrator.execution.sandbox.access import Access, Backend
from orchestrator.execution.sandbox.bubblewrap import Bubblewrap
from orchestrator.execution.sandbox.private import agent_login, key_files, private_places
from orchestrator.execution.sandbox.toolchains import toolchain_paths
from orchestrator.execution.sandbox.wrapper import Wrapper

OFF = "off"
BUBBLEWRAP = "bubblewrap"

_MOST_ALTERNATES = 6


class SandboxError(VolksError):
    """The sandbox that was asked for did not start, so the command did not run."""


@dataclass(frozen=True)
class Sandbox:
    """A checkout must be alone in its parent folder, with its reports and the like: commands may write all of it."""

    setting: str = OFF
    """`off`, `bubblewrap`, or a command line to wrap commands in."""
    repository: Path | None = None
    """The user's working tree, which may hold the project's environment."""
    hidden: Sequence[Path] = ()
    """Volks's own state and sockets."""
    readable: Sequence[Path] = ()
    agent_paths: Sequence[Path] = ()
    commands: Sequence[Command] = ()
    """As the user configured them. What they name is readable."""
    agent_commands: Sequence[Command] = ()
    also_run: Sequence[str] = ()
    """The words of a command that the sandboxed one may start, so that its programs must be there too."""

    @property
    def is_on(self) -> bool:
        return self.setting != OFF

    def for_tests(self, checkout: Path) -> "Confinement | None":
        return self._confinement(checkout, network=False, is_agent=False)

    def for_setup(self, checkout: Path) -> "Confinement | None":
        return self._confinement(checkout, network=True, is_agent=False)

    def for_agent(self, checkout: Path) -> "Confinement | None":
        return self._confinement(checkout, network=True, is_agent=True)

    def _confinement(self, checkout: Path, *, network: bool, is_agent: bool) -> "Confinement | None":
        if not self.is_on:
            return None
        backend = Bubblewrap() if self.setting == BUBBLEWRAP else Wrapper(Command.parse(self.setting))
        return Confinement(self, backend, checkout, network, is_agent)


@dataclass(frozen=True)
class Confinement:
    """A sandbox, for one kind of command in one checkout."""

    sandbox: Sandbox
    backend: Backend
    checkout: Path
    network: bool
    is_agent: bool

    def access(self, program: str) -> Access:
        """A command's arguments and variables open nothing, since they hold names that a change has chosen."""
        sandbox, repository, own = self.sandbox, self.sandbox.repository, self.checkout.parent
        configured = [*sandbox.commands, *(sandbox.agent_commands if self.is_agent else ())]
        words = [program, *sandbox.also_run, *(word for command in configured for word in command.arguments)]
        writable = [own]
        if self.is_agent:
            writable += [*agent_login([program], os.environ), *sandbox.agent_paths]
            for command in sandbox.agent_commands:
                writable += agent_login(command.arguments, {**os.environ, **command.variables})
        environments = [*sandbox.readable, *([repository / ".venv", repository / "venv"] if repository else [])]
        readable = list(sandbox.readable)
        for variables in [{}, *(command.variables for command in configured if command.variables)]:
            readable += toolchain_paths(words, {**os.environ, **variables}, environments, own)
        # A workspace keeps the objects that its checkouts borrow beside their folders.
        readable += _with_alternates(own.with_name("git") / "objects")
        if self.network:
            readable.append(Path("/etc/resolv.conf"))
        hidden = [*private_places(), *sandbox.hidden]
        if repository:
            readable.append(repository)
            hidden += key_files(repository, sandbox.readable)
        return Access(writable, readable, [path for path in hidden if path not in sandbox.readable], self.network)


def _with_alternates(objects: Path) -> Iterator[Path]:
    for _ in range(_MOST_ALTERNATES):
        yield objects
        try:
            objects /= os.fsdecode((objects / "info/alternates").read_bytes().splitlines()[0])
        except (OSError, IndexError):
            return
