"""The files that depend on a change, within three hops."""

from collections.abc import Sequence

from orchestrator.impact.models import AffectedFile, ChosenTest, ImpactScope, Target
from orchestrator.index import Codebase


def affected_files(codebase: Codebase, targets: Sequence[Target], *, vanish: bool = False) -> list[AffectedFile]:
    """The targets' own files (hop 0) and their dependents, nearest first. `vanish`: renamed, moved or removed."""
    raise NotImplementedError


def impact_scope(
    codebase: Codebase,
    targets: Sequence[Target],
    files: Sequence[AffectedFile],
    tests: Sequence[ChosenTest] = (),
    cycles: Sequence[Sequence[str]] = (),
) -> ImpactScope:
    raise NotImplementedError
