"""Gives a fresh checkout what git does not hold, before a command runs in it."""

import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command, describe_status, run_command
from orchestrator.execution.sandbox.policy import Sandbox

_INSTALLED = "node_modules"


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

    def for_command(self, command: Command, checkout: Path) -> Self:
        """Node's programs need each package's `node_modules`, unless the user has said how to bring things."""
        is_needed = _INSTALLED in command.arguments[0].split("/") or command.arguments == ("npm", "test")
        if not is_needed or self.setup or not self.repository:
            return self
        packages = {checkout, *(manifest.parent for manifest in checkout.rglob("package.json"))}
        wanted = {
            (it / _INSTALLED).relative_to(checkout).as_posix() for it in packages if not (it / _INSTALLED).exists()
        }
        settled = [*self.copy_paths, *self.link_paths]
        missing = [name for name in sorted(wanted) if not any(map(Path(name).is_relative_to, settled))]
        return replace(self, link_paths=[*self.link_paths, *(it for it in missing if (self.repository / it).is_dir())])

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
        if name in self.link_paths and original.name == _INSTALLED:
            _link_packages(original, copy, self.repository.resolve(), checkout)
        elif name in self.link_paths:
            copy.symlink_to(original)
        elif original.is_dir():
            shutil.copytree(original, copy, symlinks=True)
        else:
            shutil.copy2(original, copy)


def _link_packages(installed: Path, copy: Path, repository: Path, checkout: Path) -> None:
    """One by one, because the links to a workspace's own packages must lead to the checkout's changed code."""
    copy.mkdir()
    for entry in installed.iterdir():
        target = entry.resolve()
        if entry.name.startswith("@") and entry.is_dir():
            _link_packages(entry, copy / entry.name, repository, checkout)
        elif target.is_relative_to(repository) and _INSTALLED not in (inside := target.relative_to(repository)).parts:
            (copy / entry.name).symlink_to(checkout / inside)
        else:
            (copy / entry.name).symlink_to(entry)
