"""The one place that runs git."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from orchestrator.errors import InputError, VolksError

# A hook that calls Volks passes these on, and they would point every command at the hook's own repository.
REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
)
_NO_HELPER_PROGRAMS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0")


class GitError(VolksError):
    """A git command failed."""


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Container[int] = (0,)
) -> bytes:
    """Runs git in `folder` and returns its output. It runs no hook, asks nothing and never refreshes the index.

    `ok` holds the exit statuses that are not failures.
    """
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "-C", os.fspath(folder), *_NO_HELPER_PROGRAMS, *arguments],
            input=stdin,
            capture_output=True,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **(env or {})},
        )
    except FileNotFoundError:
        raise InputError("git is not installed, or not on PATH") from None
    if done.returncode not in ok:
        reason = " ".join(done.stderr.decode(errors="replace").split())
        raise GitError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def git_text(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    """Like `git`, for a short answer such as an id or a path."""
    return os.fsdecode(git(folder, *arguments, stdin=stdin, env=env)).rstrip("\n")
