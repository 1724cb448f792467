"""What to compare when pre-commit runs the check. It passes no arguments, so its environment has to tell."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from orchestrator.git import GitError, git_text

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Compared(NamedTuple):
    base: str
    staged: bool = False
    head: str | None = None


def compared_by_hook(root: Path, environment: Mapping[str, str]) -> Compared:
    start, end = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_TO_REF")
    if start and end:  # `--from-ref`, or a push.
        return Compared(f"{start}...", head=end)
    if "GIT_INDEX_FILE" in environment:  # Git sets it while it makes a commit.
        return Compared("HEAD", staged=True)
    # Run by hand or in CI, as with `--all-files`: all that this branch has done.
    head = _answer(root, "rev-parse", "HEAD")
    fork = next(filter(None, (_answer(root, "merge-base", branch, "HEAD") for branch in _MAIN_BRANCHES)), head)
    if fork == head and not _answer(root, "diff-index", "--cached", "--name-only", "HEAD", "--"):
        fork = _answer(root, "rev-parse", "--verify", "--quiet", "HEAD~1")
    return Compared(fork or "HEAD")


def _answer(root: Path, *arguments: str) -> str:
    try:
        return git_text(root, *arguments)
    except GitError:
        return ""
