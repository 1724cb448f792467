"""The only refs that Volks writes in the user's repository: `refs/volks/RUN/...`, and the branches of its runs.

`base` and `result` keep a run's commits from git's garbage collection, whatever becomes of the user's branches.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from orchestrator.errors import InputError, VolksError
from orchestrator.git import GitError, git, git_text
from orchestrator.vcs.history import History

BRANCH_PREFIX = "volks"
_KEPT = "refs/volks"
_OBJECT_COUNT = slice(8, 12)
"""In the header of a pack."""
_UNPACK_LIMIT = 100
"""As in `git fetch`: a larger pack is kept whole."""
_HEADS = "refs/heads"


class IncompleteHistoryError(VolksError):
    """The repository lacks a commit, or something that the commit builds on."""


def kept_ref(run_id: str, part: str) -> str:
    return f"{_KEPT}/{run_id}/{part}"


class Refs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._history = History(root)

    def keep(self, run_id: str, part: str, commit: str, packs: Sequence[bytes] = ()) -> None:
        """`packs` hold objects that the repository may lack. Raises `IncompleteHistoryError`, and writes no ref."""
        reference = kept_ref(run_id, part)
        if self._listed(reference).get(reference) == commit:
            return
        for pack in packs:
            is_small = int.from_bytes(pack[_OBJECT_COUNT]) < _UNPACK_LIMIT
            git(self._root, *(["unpack-objects", "-q"] if is_small else ["index-pack", "--stdin"]), stdin=pack)
        try:
            # One ref whose history has a gap breaks `git gc`, `git clone` and `git log --all`.
            walk = ("rev-list", "--objects", "--quiet", "--missing=allow-promisor", commit)
            git(self._root, *walk, "--not", "--ignore-missing", "HEAD", f"--glob={_KEPT}/{run_id}/*", "--")
            git(self._root, "cat-file", "-e", f"{commit}^{{commit}}")
        except GitError as error:
            raise IncompleteHistoryError(f"{self._root} lacks history of the commit {commit[:10]}: {error}") from None
        git(self._root, "-c", "core.filesRefLockTimeout=5000", "update-ref", reference, commit)

    def kept(self, run_id: str) -> dict[str, str]:
        """The commit of each of the run's refs."""
        return self._listed(f"{_KEPT}/{run_id}/")

    def run_ids(self) -> set[str]:
        """Those that have refs."""
        return {reference.split("/")[2] for reference in self._listed(f"{_KEPT}/")}

    def branches(self) -> dict[str, str]:
        """The commit of each of Volks's branches, by its short name."""
        listed = self._listed(f"{_HEADS}/{BRANCH_PREFIX}")
        return {name.removeprefix(f"{_HEADS}/"): commit for name, commit in listed.items()}

    def free_branch(self, run_id: str) -> str:
        """`volks/RUN`, or else that with the lowest number that is free."""
        taken = self.branches()
        return next(name for name in _branch_names(run_id) if _is_free(name, taken))

    def make_branch(self, run_id: str, wanted: str, commit: str) -> str:
        """The name of a branch that holds `commit`, which must be kept. It moves none, so a repeat is harmless."""
        taken = self.branches()
        if BRANCH_PREFIX in taken:
            raise InputError(f"The branch {BRANCH_PREFIX} keeps git from making {wanted}; rename it")
        for name in _branch_names(run_id, first=wanted):
            if _is_free(name, taken):
                try:
                    git(self._root, "update-ref", "-m", "volks", f"{_HEADS}/{name}", commit, "")
                    return name
                except GitError:
                    taken = self.branches()
                    if _is_free(name, taken):
                        raise
            if name in taken and self._history.contains(taken[name], commit):
                return name
        raise AssertionError("the names never end")

    def forget(self, run_id: str) -> None:
        """Deletes the refs that keep the run's commits."""
        for reference, commit in self.kept(run_id).items():
            git(self._root, "update-ref", "-d", reference, commit)

    def delete_branch(self, branch: str, commit: str) -> None:
        """Raises `GitError` if it has moved on from `commit`."""
        git(self._root, "update-ref", "-d", f"{_HEADS}/{branch}", commit)

    def checked_out(self) -> set[str]:
        """The branches that some work tree is on."""
        lines = git_text(self._root, "worktree", "list", "--porcelain").splitlines()
        return {line.removeprefix(f"branch {_HEADS}/") for line in lines if line.startswith("branch ")}

    def is_merged(self, commit: str) -> bool:
        """Whether a branch of the user's has the commit, or the current one has its changes by a rebase or squash."""
        containing = self._listed(f"--contains={commit}", _HEADS, "refs/remotes")
        if any(f"/{BRANCH_PREFIX}/" not in name for name in containing):
            return True
        try:
            head = git_text(self._root, "symbolic-ref", "--quiet", "HEAD")
            fork = git_text(self._root, "merge-base", head, commit)
        except GitError:
            return False
        if head.startswith(f"{_HEADS}/{BRANCH_PREFIX}/"):
            return False
        if not git(self._root, "rev-list", "--cherry-pick", "--right-only", f"{head}...{commit}", "--"):
            return True
        return set(self._history.changed(fork, commit)).isdisjoint(self._history.changed(head, commit))

    def _listed(self, *patterns: str) -> dict[str, str]:
        rows = git_text(self._root, "for-each-ref", "--format=%(refname) %(objectname)", *patterns).splitlines()
        return dict(row.split(" ") for row in rows)


def _branch_names(run_id: str, first: str | None = None) -> Iterator[str]:
    if first:
        yield first
    yield f"{BRANCH_PREFIX}/{run_id}"
    yield from (f"{BRANCH_PREFIX}/{run_id}-{number}" for number in count(2))


def _is_free(name: str, taken: dict[str, str]) -> bool:
    """On macOS and Windows, two names that differ only in letter case are one file."""
    return not any(f"{other}/".lower().startswith(f"{name}/".lower()) for other in taken)
