"""Puts the runs of a queue onto the target, one on top of the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.merging.trees import merge_trees
from orchestrator.errors import ChangeError, Notice
from orchestrator.impact.planner.refactoring import summarise
from orchestrator.text import printable
from orchestrator.vcs.commits import Commit, read_commit, write_commit
from orchestrator.vcs.repository import FALLBACK_IDENTITY
from orchestrator.vcs.workspace import Workspace
from volks.agent.workspaces import Blobs
from volks.architect.landing.refactorings import Refactorer
from volks.architect.landing.reworks import ReworkReview
from volks.config.settings import Settings
from volks.protocol.gate import Integrated
from volks.protocol.landing import Combine, Combined, Placement, Rework
from volks.protocol.lineage import Change, QueuedRun, Rejection
from volks.protocol.messages import Digest, Patch


@dataclass
class Branch:
    """As far as it has been built. It is copied for each run, so that one that is rejected leaves nothing behind."""

    commit: str
    tree: str
    refactorings: list[Change] = field(default_factory=list)
    placed: set[str] = field(default_factory=set)
    """The runs' own commits. Two revisions of one run both bring that run's."""
    refactored: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)


class Combination:
    def __init__(
        self, request: Combine, patches: Mapping[Digest, bytes], workspace: Workspace, blobs: Blobs, settings: Settings
    ) -> None:
        """`patches` are those that the request's reworks name."""
        self._request, self._patches, self._workspace, self._blobs = request, patches, workspace, blobs
        self._refactorer = Refactorer(workspace, request.source, settings)
        self._identity = request.source.identity or FALLBACK_IDENTITY

    def combine(self) -> Combined:
        done = Branch(self._workspace.base, self._workspace.base_tree)
        placements, rejected, commits = [], [], {}
        for queued in self._request.runs:
            branch = Branch(done.commit, done.tree, list(done.refactorings), set(done.placed))
            branch.warnings += done.warnings
            try:
                self._place(queued, branch)
            except ChangeError as error:
                rejected.append(Rejection(run_id=queued.run_id, reason=str(error)))
                continue
            placements.append(self._placement(queued, done.tree, branch))
            if branch.conflicts:
                return Combined(placements=placements, rejected=rejected)
            if branch.tree == done.tree:
                branch.commit = done.commit
                branch.warnings.append(Notice(code="LANDED_BEFORE", message=f"{queued.run_id} is there already"))
            done, commits[queued.run_id] = branch, branch.commit
        result = self._result(done, commits) if done.commit != self._workspace.base else None
        return Combined(placements=placements, rejected=rejected, result=result, warnings=done.warnings)

    def _place(self, queued: QueuedRun, branch: Branch) -> None:
        """Raises `ChangeError` with the reason to reject it."""
        if rework := self._request.reworks.get(queued.run_id):
            self._add_rework(queued, rework, branch)
        else:
            for change in queued.changes:
                left = _without(change, branch.placed)
                if left and left.refactorings:
                    self._add_refactoring(left, branch)
                elif left:
                    self._add_commits(left, branch)
        branch.placed.update(commit for change in queued.changes for commit in change.commits)
        if branch.conflicts and queued.run_id not in self._request.resolvable:
            conflicts = "; ".join(f"{path}: {why}" for path, why in branch.conflicts.items())
            raise ChangeError(f"Conflict in {conflicts}")

    def _add_commits(self, change: Change, branch: Branch) -> None:
        commits = [self._commit(each) for each in change.commits]
        if change.base == branch.commit:
            branch.commit, branch.tree = change.commits[-1], commits[-1].tree
            return
        base = self._commit(change.base).tree
        before, after = self._refactorer.carried_over(branch.refactorings, base, commits[-1].tree)
        whole = merge_trees(self._workspace, before, branch.tree, after)
        branch.conflicts |= whole.conflicts
        trees = [] if whole.conflicts or len(commits) == 1 else self._replayed(base, commits, branch.tree)
        if trees[-1:] == [whole.tree]:
            for commit, tree in zip(commits, trees, strict=True):
                self._append(branch, tree, commit)
        else:
            self._append(branch, whole.tree, _squashed(commits))

    def _replayed(self, base: str, commits: list[Commit], onto: str) -> list[str]:
        """The tree after each commit. Empty if one of them conflicts, although their sum does not."""
        trees = []
        for commit in commits:
            merged = merge_trees(self._workspace, base, onto, commit.tree)
            if merged.conflicts:
                return []
            base, onto = commit.tree, merged.tree
            trees.append(onto)
        return trees

    def _add_refactoring(self, change: Change, branch: Branch) -> None:
        before, base, tip = branch.tree, self._commit(change.base), self._commit(change.commits[-1])
        if change.base == branch.commit:
            branch.commit, branch.tree = change.commits[-1], tip.tree
        else:
            try:
                tree, notices = self._refactorer.again(change, branch.refactorings, before)
            except ChangeError as error:
                if merge_trees(self._workspace, base.tree, before, tip.tree).tree != before:
                    raise ChangeError(f"Its refactoring can no longer be made: {error}") from None
                tree, notices = before, []  # It has landed before, and the later runs must still follow it.
            branch.warnings += notices
            self._append(branch, tree, self._as_one_commit(change))
        branch.refactorings.append(change)
        branch.refactored += self._workspace.changed(before, branch.tree)

    def _as_one_commit(self, change: Change) -> Commit:
        """The subject of a refactoring's first step, which only adds the new name, would be untrue of the whole."""
        whole = _squashed([self._commit(each) for each in change.commits])
        if len(change.commits) == 1:
            return whole
        files = [each.target.path for each in change.refactorings]
        subject = self._request.source.commit_style.apply(summarise(change.refactorings), "refactor", files)
        return whole._replace(message=f"{printable(subject)}\n\n{whole.message}")

    def _add_rework(self, queued: QueuedRun, rework: Rework, branch: Branch) -> None:
        onto = self._applied(rework.onto, self._workspace.base_tree)
        given = self._applied([rework.given], onto)
        mended = self._applied(rework.mended, given)
        commits = [self._commit(each) for change in queued.changes for each in change.commits]
        review = ReworkReview(self._workspace, rework, onto=onto, own=commits[-1].tree, given=given, mended=mended)
        branch.warnings += review.warnings(queued.run_id, may_edit_tests=self._request.may_edit_tests)
        merged = merge_trees(self._workspace, onto, branch.tree, mended)
        branch.conflicts |= merged.conflicts
        branch.refactorings += [change for change in queued.changes if change.refactorings]
        self._append(branch, merged.tree, _squashed(commits, "A coder fitted this in with the work before it."))

    def _append(self, branch: Branch, tree: str, like: Commit) -> None:
        if tree != branch.tree:
            branch.commit = write_commit(self._workspace, like._replace(tree=tree), branch.commit, self._identity)
            branch.tree = tree

    def _placement(self, queued: QueuedRun, before: str, branch: Branch) -> Placement:
        workspace = self._workspace
        if before == branch.tree and not branch.conflicts:
            return Placement(run_id=queued.run_id, patch=None)
        digest = self._blobs.add(workspace.patch(before, branch.tree))
        moved = workspace.renames(self._commit(queued.changes[-1].commits[-1]).tree, branch.tree)
        tests = [test.partition("::") for test in queued.tests]
        return Placement(
            run_id=queued.run_id,
            patch=Patch(task_id=queued.run_id, digest=digest, files=workspace.changed(before, branch.tree)),
            tests=[moved.get(file, file) + colons + name for file, colons, name in tests],
            refactored=branch.refactored,
            conflicts={printable(path): reason for path, reason in branch.conflicts.items()},
        )

    def _result(self, done: Branch, commits: dict[str, str]) -> Integrated:
        changes = ChangeSet.between(self._workspace, self._workspace.base_tree, done.tree)
        return Integrated(
            commit=done.commit,
            commits=commits,
            objects=self._blobs.add(self._workspace.pack(done.commit)),
            changes=self._blobs.add(changes.dump()),
            files=list(changes.after),
        )

    def _commit(self, commit: str) -> Commit:
        return read_commit(self._workspace, commit)

    def _applied(self, patches: list[Patch], tree: str) -> str:
        return self._workspace.apply([self._patches[patch.digest] for patch in patches], tree)


def _without(change: Change, placed: set[str]) -> Change | None:
    """What is left of it after its last commit that is placed already."""
    start = max((number for number, commit in enumerate(change.commits, start=1) if commit in placed), default=0)
    left = {"base": [change.base, *change.commits][start], "commits": change.commits[start:]}
    return change.model_copy(update=left) if left["commits"] else None


def _squashed(commits: list[Commit], note: str = "") -> Commit:
    """With every message, and with every author credited."""
    if len(commits) == 1 and not note:
        return commits[0]
    paragraphs = [paragraph for commit in commits for paragraph in commit.message.strip().split("\n\n")]
    trailers = [line for paragraph in paragraphs if paragraph.startswith("Volks-") for line in paragraph.splitlines()]
    others = [commit.author[:2] for commit in commits if commit.author[:2] != commits[0].author[:2]]
    trailers += [f"Co-authored-by: {name} <{email}>" for name, email in others]
    body = [*dict.fromkeys(paragraph for paragraph in paragraphs if not paragraph.startswith("Volks-")), note]
    body.append("\n".join(dict.fromkeys(trailers)))
    return commits[0]._replace(message="\n\n".join(filter(None, body)) + "\n")
