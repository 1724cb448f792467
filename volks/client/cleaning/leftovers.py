"""What may be removed, and what is spared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.errors import VolksError


@dataclass(frozen=True)
class Leftover:
    kind: Literal["run", "refs", "branch", "index", "checkout"]
    name: str
    detail: str
    remove: Callable[[], None]


@dataclass(frozen=True)
class Spared:
    name: str
    reason: str


@dataclass
class Cleaning:
    leftovers: list[Leftover] = field(default_factory=list)
    spared: list[Spared] = field(default_factory=list)

    def carry_out(self) -> list[str]:
        """Goes on past what cannot be removed, and returns why for each."""
        errors = []
        for leftover in self.leftovers:
            try:
                leftover.remove()
            except (VolksError, OSError) as error:
                errors.append(f"{leftover.name}: {error}")
        return errors


def megabytes(size: int) -> str:
    return f"{max(size / 1e6, 0.1):,.1f} MB"
