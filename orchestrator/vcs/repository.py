"""The user's repository. Volks adds objects and one branch to it; the working tree, index and HEAD are only read."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.git import GitError, git, git_text

BRANCH_PREFIX = "volks"
FALLBACK_IDENTITY = ("Volks", "volks@localhost")


class Repository:
    def __init__(self, folder: Path) -> None:
        """`folder` may be anywhere inside the working tree."""
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder" if folder.exists() else f"The folder {folder} does not exist")
        try:
            self.root = Path(git_text(folder, "rev-parse", "--show-toplevel", env={"LC_ALL": "C"})).resolve()
        except GitError as error:
            if "not a git repository" in str(error):
                raise InputError(f"{folder.resolve()} is not a git repository; `git init` makes it one") from None
            raise InputError(f"Cannot work in {folder.resolve()}: {error}") from None

    def pin(self, *, include_uncommitted: bool = False) -> str:
        """The commit to start from. One is made, on no branch, for uncommitted changes or an empty repository."""
        if self._resolve(f"refs/heads/{BRANCH_PREFIX}"):
            raise InputError(f"The branch {BRANCH_PREFIX} keeps git from making {BRANCH_PREFIX}/<run id>; rename it")
        head = self._resolve("HEAD")
        if head and b"\n?" in git(self.root, "rev-list", "--objects", "--no-walk", "--missing=print", head):
            raise InputError("This partial clone lacks files of HEAD; `git sparse-checkout disable` fetches them")
        if include_uncommitted and self.has_uncommitted_changes():
            return self._commit(self._working_tree(), head, "Include uncommitted changes")
        return head or self._commit(git_text(self.root, "mktree"), None, "Start the repository")

    def has_uncommitted_changes(self) -> bool:
        return bool(git(self.root, "status", "--porcelain", "--untracked-files=normal"))

    def has_commit(self, commit: str) -> bool:
        return self._resolve(commit) is not None

    def identity(self) -> tuple[str, str]:
        """The user's name and address, or Volks's own where git has none."""
        try:
            name, email = (git_text(self.root, "config", key) for key in ("user.name", "user.email"))
        except GitError:
            return FALLBACK_IDENTITY
        return (name, email) if name and email else FALLBACK_IDENTITY

    def objects_folder(self) -> Path:
        return (self.root / git_text(self.root, "rev-parse", "--git-path", "objects")).resolve()

    def snapshot(self, commit: str) -> bytes:
        """A git pack of one commit and its files, without history."""
        objects = git(self.root, "rev-list", "--objects", "--no-walk", commit)
        return git(self.root, "pack-objects", "--stdout", "--quiet", "--threads=1", stdin=objects)

    def read_only(self) -> list[str]:
        """Tracked files and folders (ending in a slash; the top is `/`) that the user cannot write, or has locked."""
        # A name that is not UTF-8 cannot go into a message, and no task may write such a file.
        files = [name for name in git(self.root, "ls-files", "-z").decode(errors="replace").split("\0") if name]
        folders = {f"{parent.as_posix()}/" for name in files for parent in Path(name).parents[:-1]}
        # Root can write anything, so for root a missing write bit means a lock, unless the whole tree lacks it.
        honour_modes = bool(self.root.stat().st_mode & stat.S_IWUSR)
        locked = [name for name in [*sorted(folders), *files] if _is_locked(self.root / name, honour_modes)]
        return locked if os.access(self.root, os.W_OK) else ["/"]

    def receive(self, branch: str, commit: str, objects: bytes) -> None:
        """Makes the branch. One that exists already is left as it is, so a repeat is harmless."""
        reference = f"refs/heads/{branch}"
        if self._resolve(reference):
            return
        git(self.root, "unpack-objects", "-q", stdin=objects)
        try:
            git(self.root, "update-ref", "-m", "volks", reference, commit, "")
        except GitError:
            if not self._resolve(reference):
                raise

    def _resolve(self, name: str) -> str | None:
        try:
            return git_text(self.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        except GitError:
            return None

    def _working_tree(self) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / git_text(self.root, "rev-parse", "--git-path", "index"), f"{scratch}/index")
            git(self.root, "add", "--all", env=index)
            return git_text(self.root, "write-tree", env=index)

    def _commit(self, tree: str, parent: str | None, subject: str) -> str:
        parents = ("-p", parent) if parent else ()
        signature = identity_variables(self.identity())
        return git_text(self.root, "commit-tree", "--no-gpg-sign", *parents, "-m", subject, tree, env=signature)


def identity_variables(identity: tuple[str, str]) -> dict[str, str]:
    name, email = identity
    return {
        "GIT_AUTHOR_NAME": name,
        "GIT_AUTHOR_EMAIL": email,
        "GIT_COMMITTER_NAME": name,
        "GIT_COMMITTER_EMAIL": email,
    }


def _is_locked(path: Path, honour_modes: bool) -> bool:
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    if stat.S_ISLNK(mode):
        return False
    return not os.access(path, os.W_OK) or (honour_modes and not mode & stat.S_IWUSR)
