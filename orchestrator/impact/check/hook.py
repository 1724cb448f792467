"""What to compare when pre-commit runs the check. It passes no arguments, so its environment has to tell."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import InputError
from orchestrator.git import GitError, git_text

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Compared(NamedTuple):
    base: str
    staged: bool = False
    head: str | None = None


def compared_by_hook(root: Path, environment: Mapping[str, str], base: str) -> Compared:
    """`base` is HEAD unless the hook's arguments give one. Raises `InputError` if the history is missing."""
    start, end = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_TO_REF")
    if start and end:  # `--from-ref`, or a push.
        return Compared(f"{start}...", head=end)
    if "GIT_INDEX_FILE" in environment:  # Git sets it while it makes a commit.
        return Compared(base, staged=True)
    return Compared(_start_of_branch(root) if base == "HEAD" else base)


def _start_of_branch(root: Path) -> str:
    """For a run by hand or in CI, as with `--all-files`."""
    head = _answer(root, "rev-parse", "HEAD")
    forks = (_answer(root, "merge-base", branch, "HEAD") for branch in _MAIN_BRANCHES)
    fork = next(filter(None, forks), head)
    if fork != head:
        return fork
    if _answer(root, "diff-index", "--cached", "--name-only", "HEAD", "--"):
        return "HEAD"
    if _answer(root, "rev-parse", "--verify", "--quiet", "HEAD~1"):
        return "HEAD~1"
    if _answer(root, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError("This clone is shallow, and has no earlier commit to compare with. Fetch its history first")
    return "HEAD"


def _answer(root: Path, *arguments: str) -> str:
    try:
        return git_text(root, *arguments)
    except GitError:
        return ""
