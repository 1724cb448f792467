"""The commit that a change is compared with, and the staged files. Git is only read, and runs no filter or hook."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import InputError, Notice
from orchestrator.git import GitError, git, git_text

_SUBMODULE = "160000"
_LEAVES_THE_WORK_TREE = re.compile(r"/(?:\.\.|\.git|)/", re.IGNORECASE)


class Base(NamedTuple):
    commit: str
    notices: list[Notice]
    accepted: list[str]
    """The names in the `Accept-Break:` lines of the commits since."""


def find_base(root: Path, base: str, head: str) -> Base:
    name = base.removesuffix("...HEAD").removesuffix("...")
    try:
        commit = commit_named(root, name)
    except InputError:
        _require_repository(root, base)
        raise
    if name == head:  # No commit lies between them, so git need not be asked.
        return Base(commit, [], [])
    commit, notices = _compared_commit(root, name, commit, head, at_fork=name != base)
    return Base(commit, notices, _accepted_since(root, commit, head))


def _compared_commit(root: Path, name: str, commit: str, head: str, *, at_fork: bool) -> tuple[str, list[Notice]]:
    """With a warning if it has work that HEAD lacks, which would look as if it had been removed."""
    try:
        fork = git_text(root, "merge-base", commit, head)
    except GitError:
        if at_fork:
            raise InputError(f"{name} and HEAD have no commit in common. A shallow clone may lack it") from None
        return commit, []
    if at_fork or fork == commit:
        return fork, []
    message = f"{name} has commits that HEAD lacks, and what they added counts as removed. Try --base {name}..."
    return commit, [Notice(code="DIVERGED", message=message)]


def _require_repository(root: Path, base: str) -> None:
    try:
        git(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(f"Cannot compare {root} with {base}: {error}") from None


def commit_named(root: Path, name: str) -> str:
    try:
        return git_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        raise InputError(f"Unknown base {name!r}: no such branch, tag or commit. A shallow clone may lack it") from None


def _accepted_since(root: Path, commit: str, head: str) -> list[str]:
    try:
        messages = git_text(root, "log", "--no-show-signature", "--format=%B", f"{commit}..{head}", "--")
    except GitError:  # A repository with no commit on its branch yet.
        return []
    return [name for line in re.findall(r"(?im)^accept-break:(.*)", messages) for name in re.findall(r"[^\s,`]+", line)]


def entries_of(root: Path, commit: str | None) -> dict[str, tuple[str, str]]:
    """The mode and object id of the commit's files below `root`, or else of the staged ones."""
    flagged = git(root, "ls-files", "-t", "-z").split(b"\0")
    # What a sparse checkout leaves out has not been deleted.
    absent = {name for entry in flagged if entry[:1] == b"S" and not (root / (name := os.fsdecode(entry[2:]))).exists()}
    return {
        path: (mode, object_id)
        for path, mode, object_id in (_committed(root, commit) if commit else _staged(root))
        if mode != _SUBMODULE and path not in absent and not _LEAVES_THE_WORK_TREE.search(f"/{path}/")
    }


def _committed(root: Path, commit: str) -> Iterator[tuple[str, str, str]]:
    for path, (mode, _, object_id) in _rows(git(root, "ls-tree", "-r", "-z", commit)):
        yield path, mode, object_id


def _staged(root: Path) -> Iterator[tuple[str, str, str]]:
    # For `git commit --all`, a hook is given an index of its own.
    index = {"GIT_INDEX_FILE": str(Path(name).resolve())} if (name := os.environ.get("GIT_INDEX_FILE")) else {}
    for path, (mode, object_id, stage) in _rows(git(root, "ls-files", "--stage", "-z", env=index)):
        if stage != "0" and mode != _SUBMODULE:
            raise InputError(f"{path} has a conflict; resolve and stage it first")
        yield path, mode, object_id


def _rows(listing: bytes) -> Iterator[tuple[str, list[str]]]:
    for entry in filter(None, os.fsdecode(listing).split("\0")):
        facts, _, path = entry.partition("\t")
        yield path, facts.split()
