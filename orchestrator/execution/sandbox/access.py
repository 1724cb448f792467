"""What one command may reach, and the interface of the programs that enforce it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Protocol


class Mode(Enum):
    READABLE = auto()
    HIDDEN = auto()
    WRITABLE = auto()


@dataclass(frozen=True)
class Access:
    """Where paths lie inside each other, the innermost counts."""

    writable: Sequence[Path]
    """The first holds the checkout."""
    readable: Sequence[Path]
    hidden: Sequence[Path]
    network: bool

    @cached_property
    def modes(self) -> dict[Path, Mode]:
        """Of the paths that exist, by their real places."""
        modes = {}
        kinds = {Mode.READABLE: self.readable, Mode.HIDDEN: self.hidden, Mode.WRITABLE: self.writable}
        for mode, paths in kinds.items():
            for path in filter(os.path.exists, paths):
                modes[path.resolve()] = mode
        # A user without a home of their own may have / for one.
        modes.pop(Path("/"), None)
        return modes

    def mode_of(self, real_path: Path) -> Mode:
        return next((self.modes[it] for it in [real_path, *real_path.parents] if it in self.modes), Mode.READABLE)


class Backend(Protocol):
    def prefix(self, access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
        """The words to put before a command, so that it starts in `folder` with that access."""
