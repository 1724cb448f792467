"""The commit that a change is compared with. Git is only read: no index, worktree, filter or hook is involved."""

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from orchestrator.errors import InputError, Notice
from orchestrator.git import GitError, git, git_text

_BATCH_BYTES = 32_000_000
_SYMLINK = b"120000"


class _Blob(NamedTuple):
    path: str
    id: bytes
    size: int
    is_link: bool


def find_base(root: Path, base: str) -> tuple[str, list[Notice]]:
    """The commit's id, and a warning if it has work that HEAD lacks, which would look as if it had been removed."""
    try:
        git(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise InputError(f"Cannot compare {root} with {base}: {error}") from None
    name = base.removesuffix("...HEAD").removesuffix("...")
    try:
        commit = git_text(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        raise InputError(f"Unknown base {name!r}: no such branch, tag or commit. A shallow clone may lack it") from None
    try:
        fork = git_text(root, "merge-base", commit, "HEAD")
    except GitError:
        if name != base:
            raise InputError(f"{name} and HEAD have no commit in common. A shallow clone may lack it") from None
        return commit, []
    if name != base or fork == commit:
        return fork, []
    message = f"{name} has commits that HEAD lacks, and what they added counts as removed. Try --base {name}..."
    return commit, [Notice(code="DIVERGED", message=message)]


def export(root: Path, commit: str, folder: Path) -> None:
    """Writes the commit's files below `root`, which may be a subfolder of its repository, into `folder`."""
    folder.mkdir()
    links = {}
    for blob, content in _contents(root, _blobs(root, commit)):
        (folder / blob.path).parent.mkdir(parents=True, exist_ok=True)
        if blob.is_link:
            links[folder / blob.path] = os.fsdecode(content)
        else:
            (folder / blob.path).write_bytes(content)
    # Links come last, so that nothing is written through one. Windows may not allow them.
    for path, target in links.items():
        with contextlib.suppress(OSError, ValueError):
            path.symlink_to(target)


def _blobs(root: Path, commit: str) -> list[_Blob]:
    """Leaves out what a sparse checkout leaves out, as it has not been deleted."""
    flagged = git(root, "ls-files", "-t", "-z").split(b"\0")
    absent = {name for entry in flagged if entry[:1] == b"S" and not (root / (name := os.fsdecode(entry[2:]))).exists()}
    blobs = []
    for entry in filter(None, git(root, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        facts, _, raw_path = entry.partition(b"\t")
        (mode, kind, blob_id, size), path = facts.split(), os.fsdecode(raw_path)
        is_inside = not PurePath(path).anchor and not {"..", ".git"} & set(PurePath(path.lower()).parts)
        if kind == b"blob" and is_inside and path not in absent:
            blobs.append(_Blob(path, blob_id, int(size), mode == _SYMLINK))
    return blobs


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
