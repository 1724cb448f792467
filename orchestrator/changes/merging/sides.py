"""What every kind of merge shares. `ours` is what is there already, and `theirs` is what is being added to it."""

from typing import TypeVar

from orchestrator.errors import ChangeError

T = TypeVar("T")


class ConflictError(ChangeError):
    """The two sides cannot both be kept. The text completes a sentence that begins with the file's name."""


def one_changed(base: T, ours: T, theirs: T) -> bool:
    """Whether at most one side made a change, or both made the same."""
    return ours in (base, theirs) or theirs == base


def changed_side(base: T, ours: T, theirs: T) -> T:
    """Ours, if both changed."""
    return theirs if ours == base else ours
