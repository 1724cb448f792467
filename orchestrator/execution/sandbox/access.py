"""What one command may reach, and the interface of the programs that enforce it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Access:
    """Where paths lie inside each other, the innermost counts."""

    writable: Sequence[Path]
    """The first holds the checkout."""
    readable: Sequence[Path]
    hidden: Sequence[Path]
    network: bool


class Backend(Protocol):
    def prefix(self, access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
        """The words to put before a command, so that it starts in `folder` with that access."""
