"""The tests that a change may affect."""

from collections.abc import Sequence

from orchestrator.impact.models import ChosenTest, Target
from orchestrator.index import Codebase


def choose_tests(codebase: Codebase, targets: Sequence[Target], *, vanish: bool = False) -> list[ChosenTest]:
    """Most relevant first."""
    raise NotImplementedError
