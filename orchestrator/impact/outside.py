"""Names the users of a change that lie outside the folder which a command was given."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import Notice
from orchestrator.git import GitError, git, git_text
from orchestrator.graph import Graph
from orchestrator.impact.models import Target
from orchestrator.impact.wording import listed
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of

_SHOWN = 10


def users_outside(codebase: Codebase, targets: Sequence[Target]) -> list[Notice]:
    """`codebase` is either narrowed to the folder, or is that folder alone, with the repository around it."""
    if codebase.folder:
        return _notices(codebase, codebase.folder, targets)
    return users_around(codebase.root, codebase.graph, targets)


def users_around(root: Path, graph: Graph, targets: Sequence[Target]) -> list[Notice]:
    """The targets' paths start at `root`."""
    if not targets or (root / ".git").exists():
        return []
    try:
        top, _, folder = git_text(root, "rev-parse", "--show-toplevel", "--show-prefix").rpartition("\n")
    except GitError:
        return []
    # The whole repository may be far larger, so it is indexed only if it could hold a user.
    if not (top and _is_mentioned_outside(Path(top), folder, targets)):
        return []
    from_top = [target.model_copy(update={"path": folder + target.path}) for target in targets]
    return _notices(Codebase.open(top, graph), folder, from_top)


def _notices(codebase: Codebase, folder: str, targets: Iterable[Target]) -> list[Notice]:
    users: set[str] = set()
    for target in targets:
        found = codebase.uses(target.path, target.symbol) if target.symbol else codebase.importers(target.path)
        users.update(user.path for user in found if not user.path.startswith(folder))
    message = f"What changes in {folder} is also used outside it, by {listed(sorted(users), _SHOWN)}."
    return [Notice(code="OUTSIDE", message=message)] if users else []


def _is_mentioned_outside(top: Path, folder: str, targets: Sequence[Target]) -> bool:
    names = {_name_of(folder, target) for target in targets}
    with suppress(GitError):  # As when nothing matches.
        if git(top, "ls-files", "-z", "--", f":(literal){folder}"):
            search = ("grep", "--untracked", "-qIwF", "-f", "-", "--", f":(exclude,literal){folder}")
            git(top, *search, stdin=os.fsencode("\n".join(names)))
            return True
    return False


def _name_of(folder: str, target: Target) -> str:
    if target.symbol:
        return target.symbol.rpartition(".")[2]
    return conventions_of(target.path).plain_name(folder + target.path)
