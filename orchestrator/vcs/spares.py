"""A large checkout is kept for the next one, because writing what differs is much quicker than writing it all."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from orchestrator.vcs.scratch import new_scratch, remove_scratch

MIN_FILES = 1000
_KEPT = 4


class Spares:
    """One for each repository. Each move is one rename, so a spare never has two owners."""

    def __init__(self, scratch_parent: Path) -> None:
        self._scratch_parent = scratch_parent
        self._folder = scratch_parent / "spares"

    def take(self, repository: str, to: Path) -> bool:
        try:
            self._place_of(repository).rename(to)
        except OSError:
            return False
        return True

    def keep(self, repository: str, folder: Path) -> None:
        """Leaves the folder where it is if the repository has a spare already."""
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            folder.rename(self._place_of(repository))
            for old in self.all()[:-_KEPT]:
                self.remove(old)

    def all(self) -> list[Path]:
        """Oldest first."""
        return sorted(self._folder.glob("*"), key=os.path.getmtime)

    def remove(self, spare: Path) -> None:
        scratch = new_scratch(self._scratch_parent)
        with suppress(FileNotFoundError):  # A run has just taken it.
            spare.rename(scratch / spare.name)
        remove_scratch(scratch)

    def _place_of(self, repository: str) -> Path:
        return self._folder / hashlib.sha256(os.fsencode(repository)).hexdigest()[:16]
