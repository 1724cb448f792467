"""The user's repository. Volks adds objects and its own refs to it; the working tree, index and HEAD are only read."""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.git import GitError, git, git_text
from orchestrator.index.language import folders_above
from orchestrator.text import decode_text
from orchestrator.vcs.refs import BRANCH_PREFIX, Refs

FALLBACK_IDENTITY = ("Volks", "volks@localhost")


class Repository:
    def __init__(self, folder: Path) -> None:
        """`folder` may be anywhere inside the working tree."""
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder" if folder.exists() else f"The folder {folder} does not exist")
        try:
            places = git(folder, "rev-parse", "--show-toplevel", "--show-prefix", env={"LC_ALL": "C"})
        except GitError as error:
            if "not a git repository" in str(error):
                raise InputError(f"{folder.resolve()} is not a git repository; `git init` makes it one") from None
            raise InputError(f"Cannot work in {folder.resolve()}: {error}") from None
        top, _, prefix = os.fsdecode(places).removesuffix("\n").rpartition("\n")
        self.root = Path(top).resolve()
        self.refs = Refs(self.root)
        self.folder = prefix
        """Where in the working tree `folder` is: a path that ends in a slash, or empty for the top."""

    def pin(self, *, include_uncommitted: bool = False, leave_out: Sequence[str] = ()) -> str:
        """The commit to start from. One is made, on no branch, for uncommitted changes or an empty repository."""
        if self._resolve(f"refs/heads/{BRANCH_PREFIX}"):
            raise InputError(f"The branch {BRANCH_PREFIX} keeps git from making {BRANCH_PREFIX}/<run id>; rename it")
        head = self._resolve("HEAD")
        if head and self._lacks_files_of(head):
            raise InputError("This partial clone lacks files of HEAD; `git sparse-checkout disable` fetches them")
        if include_uncommitted and self.has_uncommitted_changes():
            return self._commit(self._working_tree(leave_out), head, "Include uncommitted changes")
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

    def snapshot(self, *commits: str) -> bytes:
        """A git pack of the commits and their files, without history."""
        objects = git(self.root, "rev-list", "--objects", "--no-walk", *commits)
        return git(self.root, "pack-objects", "--stdout", "--quiet", "--threads=1", stdin=objects)

    def read_only(self) -> list[str]:
        """Tracked files and folders (ending in a slash; the top is `/`) that the user cannot write, or has locked."""
        # A name that is not UTF-8 cannot go into a message, and no task may write such a file.
        files = [name for name in git(self.root, "ls-files", "-z").decode(errors="replace").split("\0") if name]
        innermost = {name.rpartition("/")[0] for name in files}
        folders = {f"{folder}/" for name in innermost for folder in folders_above(f"{name}/") if folder}
        # Root can write anything, so for root a missing write bit means a lock, unless the whole tree lacks it.
        honour_modes = bool(self.root.stat().st_mode & stat.S_IWUSR)
        locked = [
            name for name in [*sorted(folders), *files] if _is_locked(f"{self.root}/{name.rstrip('/')}", honour_modes)
        ]
        return locked if os.access(self.root, os.W_OK) else ["/"]

    def ignore_rules(self) -> str:
        """Those that the user has beside the tracked `.gitignore` files. Later lines overrule earlier ones."""
        try:
            personal = git_text(self.root, "config", "--type=path", "core.excludesFile")
        except GitError:
            personal = f"{os.environ.get('XDG_CONFIG_HOME') or Path.home() / '.config'}/git/ignore"
        rules = []
        for name in (personal, git_text(self.root, "rev-parse", "--git-path", "info/exclude")):
            with suppress(OSError):
                rules += decode_text((self.root / name).read_bytes()).split("\n")
        return "\n".join(rule for rule in rules if rule.strip() and not rule.startswith("#"))

    def uncommitted_files(self) -> list[str]:
        """Those that are new or changed, staged or not."""
        rows = git(self.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split(b"\0")
        return [os.fsdecode(row[3:]) for row in rows if row]

    def committed(self, path: str) -> bytes | None:
        """The file's content at HEAD."""
        try:
            return git(self.root, "cat-file", "blob", f"HEAD:{path}")
        except GitError:
            return None

    def _lacks_files_of(self, commit: str) -> bool:
        settings = r"^(extensions\.partialclone|remote\..*\.promisor)$"
        if not git(self.root, "config", "--get-regexp", settings, ok=(0, 1)):
            return False
        return b"\n?" in git(self.root, "rev-list", "--objects", "--no-walk", "--missing=print", commit)

    def _resolve(self, name: str) -> str | None:
        try:
            return git_text(self.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        except GitError:
            return None

    def _working_tree(self, leave_out: Sequence[str]) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / git_text(self.root, "rev-parse", "--git-path", "index"), f"{scratch}/index")
            git(self.root, "add", "--all", "--", ".", *(f":(exclude,literal){path}" for path in leave_out), env=index)
            git(self.root, "update-index", "--force-remove", "--", *leave_out, env=index)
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


def _is_locked(path: str, honour_modes: bool) -> bool:
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return False
    if stat.S_ISLNK(mode):
        return False
    return not os.access(path, os.W_OK) or (honour_modes and not mode & stat.S_IWUSR)
