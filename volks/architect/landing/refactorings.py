"""Computes a run's refactoring again, on code that it has not seen."""

from collections.abc import Sequence
from contextlib import closing, suppress

from orchestrator.changes.refactorings import refactor
from orchestrator.changes.refactorings.sequence import following
from orchestrator.errors import ChangeError, InputError, Notice
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.vcs.commits import read_commit
from orchestrator.vcs.tree import Tree
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.architect.drafting import tree_after
from volks.config.settings import Settings
from volks.protocol.lineage import Change
from volks.protocol.messages import Source


class Refactorer:
    def __init__(self, workspace: Workspace, source: Source, settings: Settings) -> None:
        self._workspace, self._source, self._settings = workspace, source, settings

    def again(self, change: Change, earlier: Sequence[Change], tree: str) -> tuple[str, list[Notice]]:
        """Its targets are followed to where `earlier` refactorings and moved files have put them."""
        moves = self._workspace.renames(read_commit(self._workspace, change.base).tree, tree)
        wanted = change.refactorings
        for done in [each for other in earlier for each in other.refactorings]:
            wanted = [
                each if each.target == done.target and each.kind == done.kind else following(each, done, {})
                for each in wanted
            ]
        return self._applied([_moved(each, moves) for each in wanted], tree)

    def carried_over(self, earlier: Sequence[Change], before: str, after: str) -> tuple[str, str]:
        """Both ends of a change, as they would be had it been made after the `earlier` refactorings."""
        for change in earlier:
            if self._concerns(change.refactorings, before, after):
                # If it was made after them, or they cannot be applied to it, it is merged as it is. The gate judges.
                with suppress(ChangeError):
                    before, after = (self._applied(change.refactorings, tree)[0] for tree in (before, after))
        return before, after

    def _concerns(self, refactorings: Sequence[Refactoring], before: str, after: str) -> bool:
        """Saves two refactorings where no changed file has any of the names."""
        targets = [each.target for each in refactorings]
        full_names = [target.symbol or conventions_of(target.path).plain_name(target.path) for target in targets]
        names = [name.rpartition(".")[2].encode() for name in full_names]
        changed, tree = self._workspace.changed(before, after), Tree(self._workspace, after)
        contents = [file.content for file in map(tree.read, changed) if file]
        is_named = any(name in content.replace(b"\0", b"") for name in names for content in contents)
        return is_named or any(target.path in changed or target.parameter for target in targets)

    def _applied(self, refactorings: Sequence[Refactoring], tree_id: str) -> tuple[str, list[Notice]]:
        """Raises `ChangeError`, also for what governance refuses."""
        tree, before = Tree(self._workspace, tree_id), self._workspace.files(tree_id, self._source.repository)
        project = self._settings.local_repository(self._source.repository)
        with closing(graph_for(self._settings)) as graph:
            try:
                plan, notices = refactor(Codebase.open(before, graph), refactorings, graph, project)
            except InputError as error:
                raise ChangeError(str(error)) from None
        return tree_after(plan, tree, self._source, self._settings), notices


def _moved(refactoring: Refactoring, moves: dict[str, str]) -> Refactoring:
    path = refactoring.target.path
    target = refactoring.target.model_copy(update={"path": moves.get(path, path)})
    return refactoring.model_copy(update={"target": target})
