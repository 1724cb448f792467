"""Gives a fresh checkout what git does not hold, before a command runs in it."""

import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command, describe_status, run_command
from orchestrator.execution.sandbox.policy import Sandbox

Linker = Callable[[Path, Path, Path, Path], None]
"""Is given a folder of the user's, its place in the checkout, the user's working tree and the checkout."""


@dataclass(frozen=True)
class Preparation:
    repository: Path | None
    """The user's working tree, if it is on this machine."""
    copy_paths: Sequence[str]
    link_paths: Sequence[str]
    setup: Command | None
    environment: Mapping[str, str]
    timeout: float
    sandbox: Sandbox = field(default_factory=Sandbox)
    linkers: Mapping[str, Linker] = field(default_factory=dict)
    """By the name of a folder that one symbolic link cannot bring."""

    @property
    def is_empty(self) -> bool:
        return not (self.copy_paths or self.link_paths or self.setup)

    def apply(self, checkout: Path, stop: threading.Event) -> None:
        """Raises `InputError` if a path is not in the repository or the setup command fails."""
        for name in [*self.copy_paths, *self.link_paths]:
            self._bring(name, checkout)
        if self.setup:
            setup = self.setup.found_from(checkout, self.repository)
            confinement = self.sandbox.for_setup(checkout)
            finished = run_command(
                setup, checkout, self.environment, timeout=self.timeout, stop=stop, confinement=confinement
            )
            if finished.status != 0:
                ending = describe_status(finished.status)
                raise InputError(f"The setup command {ending}: {finished.output[-1000:].strip()}")

    def _bring(self, name: str, checkout: Path) -> None:
        if Path(name).is_absolute() or not (checkout / name).resolve().is_relative_to(checkout):
            raise InputError(f"Cannot copy or link {name}: it is outside the repository")
        if not self.repository or not (self.repository / name).exists():
            raise InputError(f"Cannot copy or link {name}: the repository on this machine does not have it")
        original, copy = self.repository / name, checkout / name
        if copy.is_dir() and not any(copy.iterdir()):
            copy.rmdir()  # The place of a submodule.
        if copy.exists():
            raise InputError(f"Cannot copy or link {name}: it is tracked, so the checkout has its own")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if name in self.link_paths and original.name in self.linkers:
            self.linkers[original.name](original, copy, self.repository.resolve(), checkout)
        elif name in self.link_paths:
            copy.symlink_to(original)
        elif original.is_dir():
            shutil.copytree(original, copy, symlinks=True)
        else:
            shutil.copy2(original, copy)
