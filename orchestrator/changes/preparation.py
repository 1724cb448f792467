"""Gives a fresh checkout what git does not hold, before a command runs in it."""

import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from orchestrator.changes.process import Command, run_command
from orchestrator.errors import InputError


@dataclass(frozen=True)
class Preparation:
    repository: Path | None
    """The user's working tree, if it is on this machine."""
    copy_paths: Sequence[str]
    link_paths: Sequence[str]
    setup: Command | None
    environment: Mapping[str, str]
    timeout: float

    def apply(self, checkout: Path, stop: threading.Event) -> None:
        """Raises `InputError` if a path is not in the repository or the setup command fails."""
        for name in [*self.copy_paths, *self.link_paths]:
            self._bring(name, checkout)
        if self.setup:
            setup = self.setup.found_from(checkout, self.repository)
            finished = run_command(setup, checkout, self.environment, timeout=self.timeout, stop=stop)
            if finished.status != 0:
                ending = "timed out" if finished.status is None else f"exited with status {finished.status}"
                raise InputError(f"The setup command {ending}: {finished.output[-1000:].strip()}")

    def bypassed(self, changed_files: Sequence[str]) -> list[str]:
        """Links inside `link_paths` to the user's own copy of a changed file, such as a workspace's packages."""
        if not self.repository:
            return []
        root = self.repository.resolve()
        folders = {root / parent for path in changed_files for parent in Path(path).parents}
        inside = (entry for name in self.link_paths for glob in ("*", "@*/*") for entry in (root / name).glob(glob))
        return sorted(str(it.relative_to(root)) for it in inside if it.is_symlink() and it.resolve() in folders)

    def for_command(self, command: Command) -> Self:
        """A runner from `node_modules` needs the rest of that folder, unless the user has said how to bring things."""
        folder = command.arguments[0].partition("/")[0]
        is_needed = folder == "node_modules" and self.repository and (self.repository / folder).is_dir()
        is_settled = self.setup or folder in (*self.copy_paths, *self.link_paths)
        return replace(self, link_paths=[*self.link_paths, folder]) if is_needed and not is_settled else self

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
        if name in self.link_paths:
            copy.symlink_to(original)
        elif original.is_dir():
            shutil.copytree(original, copy, symlinks=True)
        else:
            shutil.copy2(original, copy)
