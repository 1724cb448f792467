"""What a change does to one file of the code under test, in terms that coverage can be held against."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

_LONGEST_EXACT_DIFF = 3_000


@dataclass
class ChangedCode:
    path: str
    is_inert: bool = False
    """Its syntax tree is as it was: only comments, docstrings or layout differ."""
    lines: dict[int, set[int]] = field(default_factory=dict)
    """Each changed line that holds code, with the lines of which one must be executed for it to count as run."""
    witnesses: set[int] = field(default_factory=set)
    """A test that executes one of these lines exercises the change."""
    names: set[str] = field(default_factory=set)
    """So does a test that names one of these, such as a constant or a data file."""
    is_diffuse: bool = False
    """It alters data, or what happens on import, so that any of the project's code may behave differently."""


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[slice, slice]]:
    """The stretches of `old`, each with the stretch of `new` that took its place. Either may be empty."""
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _LONGEST_EXACT_DIFF)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            yield slice(old_start, old_end), slice(new_start, new_end)
