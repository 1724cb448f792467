"""Which files belong to a repository: all that git does not ignore, whatever their folders are called."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import VolksError
from orchestrator.git import git, git_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_COPY_OF = "volks-copy-of"
_VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
# Folders of installed or generated files are known by what they hold, not by their names.
_NOT_SOURCE_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", ".package-lock.json", ".modules.yaml", ".yarn-integrity")


def repository_name(root: Path) -> str:
    """The same for all work trees of one git repository, and for its copies."""
    with suppress(OSError):
        return os.fsdecode((root / ".git" / _COPY_OF).read_bytes())
    try:
        common, _, below = git_text(root, "rev-parse", "--git-common-dir", "--show-prefix").partition("\n")
    except VolksError:
        return os.fspath(root)
    return os.fspath(_holder((root / common).resolve()) / below)


def mark_as_copy(git_folder: Path, original: Path) -> None:
    """Lets the index start from what it knows of `original`, also a git folder, and link only what differs."""
    (git_folder / _COPY_OF).write_bytes(os.fsencode(name_of_original(original)))


def name_of_original(git_folder: Path) -> str:
    """What `repository_name` gives for the repository that has this git folder."""
    return os.fspath(_holder(git_folder))


def list_files(root: Path) -> list[str]:
    """Sorted. Some may be symbolic links, or no longer exist."""
    try:
        listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except VolksError:
        listed = b""
    # Git also lists nothing for a folder that an enclosing repository ignores.
    return without_installed(dict.fromkeys(os.fsdecode(listed).split("\0")[:-1] or _walk(root)))


def without_installed(paths: Collection[str]) -> list[str]:
    """Sorted, and without the virtual environments."""
    installed = tuple(path.rpartition("/")[0] + "/" for path in paths if path.endswith("/pyvenv.cfg"))
    return sorted(path for path in paths if not path.startswith(installed))


def _holder(git_folder: Path) -> Path:
    return git_folder.parent if git_folder.name == ".git" else git_folder


def _walk(root: Path) -> Iterator[str]:
    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while pending:
        prefix, rules = pending.pop()
        try:
            with os.scandir(root / prefix) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            continue
        if prefix and any(mark in entries for mark in _NOT_SOURCE_MARKS):
            continue
        if ".gitignore" in entries:
            rules = [(prefix, _ignore_rules(root / prefix / ".gitignore")), *rules]
        for name, is_folder in entries.items():
            path = f"{prefix}{name}{'/' * is_folder}"
            verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
            if name in _VERSION_CONTROL or next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if is_folder:
                pending.append((path, rules))
            elif not name.endswith(".pyc"):
                yield path


def _ignore_rules(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    from orchestrator.text import decode_text

    try:
        return GitIgnoreSpec.from_lines(decode_text(file.read_bytes()).split("\n"))
    except (OSError, ValueError):
        return GitIgnoreSpec.from_lines([])
