"""The commit that a change is compared with, and the staged files. Git is only read, and runs no filter or hook."""

import contextlib
import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import InputError, Notice
from orchestrator.git import GitError, git, git_text
from orchestrator.impact.file_kinds import is_inside_repository

_BATCH_BYTES = 32_000_000
_SYMLINK, _SUBMODULE = b"120000", b"160000"


class _Blob(NamedTuple):
    path: str
    id: bytes
    size: int
    is_link: bool


def find_base(root: Path, base: str, head: str = "HEAD") -> tuple[str, list[Notice]]:
    """The commit's id, and a warning if it has work that HEAD lacks, which would look as if it had been removed."""
    try:
        git(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(f"Cannot compare {root} with {base}: {error}") from None
    name = base.removesuffix("...HEAD").removesuffix("...")
    commit = commit_named(root, name)
    try:
        fork = git_text(root, "merge-base", commit, head)
    except GitError:
        if name != base:
            raise InputError(f"{name} and HEAD have no commit in common. A shallow clone may lack it") from None
        return commit, []
    if name != base or fork == commit:
        return fork, []
    message = f"{name} has commits that HEAD lacks, and what they added counts as removed. Try --base {name}..."
    return commit, [Notice(code="DIVERGED", message=message)]


def commit_named(root: Path, name: str) -> str:
    try:
        return git_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        raise InputError(f"Unknown base {name!r}: no such branch, tag or commit. A shallow clone may lack it") from None


def accepted_since(root: Path, commit: str, head: str) -> list[str]:
    """The names in the `Accept-Break:` lines of the commits' messages."""
    try:
        messages = git_text(root, "log", "--no-show-signature", "--format=%B", f"{commit}..{head}", "--")
    except GitError:  # A repository with no commit on its branch yet.
        return []
    return [name for line in re.findall(r"(?im)^accept-break:(.*)", messages) for name in re.findall(r"[^\s,`]+", line)]


def export(root: Path, commit: str | None, folder: Path) -> None:
    """Writes the commit's files below `root`, or else the staged ones, into `folder`. `root` may be a subfolder."""
    folder.mkdir(parents=True)
    links = {}
    for blob, content in _contents(root, _wanted(root, _committed(root, commit) if commit else _staged(root))):
        (folder / blob.path).parent.mkdir(parents=True, exist_ok=True)
        if blob.is_link:
            links[folder / blob.path] = os.fsdecode(content)
        else:
            (folder / blob.path).write_bytes(content)
    # Links come last, so that nothing is written through one. Windows may not allow them.
    for path, target in links.items():
        with contextlib.suppress(OSError, ValueError):
            path.symlink_to(target)


def _committed(root: Path, commit: str) -> Iterator[_Blob]:
    for path, (mode, kind, blob_id, size) in _rows(git(root, "ls-tree", "-r", "-l", "-z", commit)):
        if kind == b"blob":
            yield _Blob(path, blob_id, int(size), mode == _SYMLINK)


def _staged(root: Path) -> Iterator[_Blob]:
    # For `git commit --all`, a hook is given an index of its own.
    index = {"GIT_INDEX_FILE": str(Path(name).resolve())} if (name := os.environ.get("GIT_INDEX_FILE")) else {}
    listed = _rows(git(root, "ls-files", "--stage", "-z", env=index))
    rows = [(path, mode, blob_id, stage) for path, (mode, blob_id, stage) in listed if mode != _SUBMODULE]
    ids = b"".join(blob_id + b"\n" for _, _, blob_id, _ in rows)
    sizes = git(root, "cat-file", "--batch-check=%(objectsize)", stdin=ids)
    for (path, mode, blob_id, stage), size in zip(rows, sizes.splitlines(), strict=True):
        if stage != b"0":
            raise InputError(f"{path} has a conflict; resolve and stage it first")
        yield _Blob(path, blob_id, int(size), mode == _SYMLINK)


def _rows(listing: bytes) -> Iterator[tuple[str, list[bytes]]]:
    for entry in filter(None, listing.split(b"\0")):
        facts, _, path = entry.partition(b"\t")
        yield os.fsdecode(path), facts.split()


def _wanted(root: Path, blobs: Iterable[_Blob]) -> list[_Blob]:
    """Leaves out what a sparse checkout leaves out, as it has not been deleted."""
    flagged = git(root, "ls-files", "-t", "-z").split(b"\0")
    absent = {name for entry in flagged if entry[:1] == b"S" and not (root / (name := os.fsdecode(entry[2:]))).exists()}
    return [blob for blob in blobs if blob.path not in absent and is_inside_repository(blob.path.lower())]


def _contents(root: Path, blobs: list[_Blob]) -> Iterator[tuple[_Blob, bytes]]:
    batches: dict[int, list[_Blob]] = {}
    total = 0
    for blob in blobs:
        total += blob.size
        batches.setdefault(total // _BATCH_BYTES, []).append(blob)
    for batch in batches.values():
        stream = io.BytesIO(git(root, "cat-file", "--batch", stdin=b"".join(blob.id + b"\n" for blob in batch)))
        for blob in batch:
            stream.readline()
            yield blob, stream.read(blob.size + 1)[:-1]
