"""Questions about the commits of the user's repository. Nothing here writes."""

import os
from collections.abc import Sequence
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.git import git, git_text

_FOUND_OR_NOT = (0, 1)


class History:
    def __init__(self, root: Path) -> None:
        self._root = root

    def resolve(self, name: str) -> str | None:
        # Git dies on a name such as `main@{upstream}` that is well-formed and means nothing.
        found = self._lines(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1, 128)
        )
        return found[0] if found else None

    def commit_named(self, name: str) -> str:
        """Raises `InputError`."""
        commit = self.resolve(name) if name.isprintable() else None
        if not commit:
            raise InputError(f"{name[:200]!r} is not a branch, tag or commit of this repository")
        return commit

    def full_name(self, name: str) -> str | None:
        """Such as `refs/heads/main`, if `name` means a local or a remote's branch."""
        found = self._lines(
            "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name, ok=(0, 1, 128)
        )
        return found[0] if found and found[0].startswith(("refs/heads/", "refs/remotes/")) else None

    def contains(self, tip: str, commit: str) -> bool:
        return not git_text(self._root, "rev-list", "-1", commit, "--not", tip, "--")

    def merge_base(self, one: str, other: str) -> str | None:
        return next(iter(self._lines("merge-base", one, other, ok=_FOUND_OR_NOT)), None)

    def between(self, base: str, tip: str, *, first_parent: bool = False) -> list[str]:
        """Oldest first."""
        return self._lines("rev-list", "--reverse", *["--first-parent"] * first_parent, tip, "--not", base, "--")

    def changed(self, before: str, after: str) -> list[str]:
        names = git(self._root, "diff-tree", "-r", "-z", "--name-only", before, after, "--")
        return [os.fsdecode(name) for name in names.split(b"\0") if name]

    def patch(self, before: str, after: str, *, binary: bool = True) -> bytes:
        options = ["--binary", "--full-index"] if binary else ["-M"]
        return git(self._root, "diff-tree", "-r", "--patch", *options, before, after, "--")

    def changed_uses(self, before: str, after: str, names: Sequence[str]) -> list[str]:
        """The files in which lines with one of these words were added."""
        pattern = f"(^|[^[:alnum:]_])({'|'.join(names)})([^[:alnum:]_]|$)"
        found = git(
            self._root, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", f"-G{pattern}", before, after, "--"
        )
        return [os.fsdecode(name) for name in found.split(b"\0") if name]

    def runs_in(self, base: str, tip: str) -> set[str]:
        """The runs that the messages of the commits after `base` name."""
        messages = self._lines("rev-list", "--format=%B", "--grep=^Volks-Run: ", tip, "--not", base, "--")
        return {line.removeprefix("Volks-Run: ").strip() for line in messages if line.startswith("Volks-Run: ")}

    def subjects(self, base: str, tip: str) -> list[str]:
        """Oldest first."""
        return self._lines("rev-list", "--reverse", "--no-merges", "--format=%s", tip, "--not", base, "--")[1::2]

    def _lines(self, *arguments: str, ok: Sequence[int] = (0,)) -> list[str]:
        return git(self._root, *arguments, ok=ok).decode(errors="replace").splitlines()
