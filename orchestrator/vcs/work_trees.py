"""The checkouts of one workspace. Each has its index file outside it, because its own `.git` is not trusted."""

import os
import shutil
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path

from orchestrator.git import GitError, git
from orchestrator.index.listing import mark_as_copy, name_of_original
from orchestrator.vcs.git_folder import ISOLATED, GitFolderTemplate
from orchestrator.vcs.spares import Spares


class WorkTrees:
    def __init__(self, store: Path, template: GitFolderTemplate, original: Path | None) -> None:
        """`store` is the workspace's git folder, and `original` the user's, if that is on this machine."""
        self._store, self._template, self._original = store, template, original
        self._spares = Spares(template.scratch_parent)
        self._numbers = count(1)
        self._worth_keeping: Path | None = None
        self._made_at: dict[Path, int] = {}
        """In nanoseconds, by the file system's clock."""

    def make(self, tree: str, head: str, name: str, reuse: Path | None, *, with_spare: bool) -> Path:
        """With `with_spare`, it may be made from the repository's spare, and become the next."""
        if with_spare and not reuse:
            reuse = self._take_spare(name)
        if reuse and self._reset(reuse, tree):
            checkout = reuse
        else:
            checkout = self._new_place(name)
            checkout.mkdir()
            self._git(checkout, "read-tree", "-u", "--reset", tree)
        self._made_at[checkout] = _index_file(checkout).stat().st_ctime_ns
        self._add_repository(checkout, head)
        self._worth_keeping = checkout if with_spare else None
        return checkout

    def capture(self, checkout: Path) -> str:
        self._git(checkout, "add", "--all")
        return self._git(checkout, "write-tree")

    def repository_name(self, name: str) -> str:
        return name_of_original(self._original or Path(name))

    def keep_spare(self) -> None:
        checkout, self._worth_keeping = self._worth_keeping, None
        if not checkout:
            return
        with suppress(OSError, GitError):
            self._remove_touched(checkout)
            spare = self._store.with_name("spare")
            spare.mkdir(mode=stat.S_IRWXU)
            checkout.rename(spare / "files")
            _index_file(checkout).rename(spare / "index")
            self._spares.keep(self.repository_name(checkout.name), spare)

    def _take_spare(self, name: str) -> Path | None:
        checkout = self._new_place(name)
        spare = checkout.parent.with_suffix(".spare")
        if not self._spares.take(self.repository_name(name), spare):
            return None
        with suppress(OSError):  # Then it cannot be reset, and a new one is made.
            (spare / "index").rename(_index_file(checkout))
            (spare / "files").rename(checkout)
        return checkout

    def _new_place(self, name: str) -> Path:
        parent = self._store.with_name(str(next(self._numbers)))
        parent.mkdir()
        return parent / name

    def _reset(self, checkout: Path, tree: str) -> bool:
        """False if a tool has left something that cannot be removed."""
        try:
            if checkout in self._made_at:
                self._remove_touched(checkout)
            self._git(checkout, "read-tree", "-u", "--reset", tree)
            self._git(checkout, "clean", "-ffdxq")
            with suppress(FileNotFoundError):
                shutil.rmtree(checkout / ".git")
        except (OSError, GitError):
            return False
        return True

    def _remove_touched(self, checkout: Path) -> None:
        """Git overlooks pipes, sockets, permissions, hard links and a `.git` in a tracked folder."""
        _require_in_place(checkout)
        _remove_since(checkout, self._made_at[checkout], folder_mode=self._store.stat().st_mode)

    def _add_repository(self, checkout: Path, head: str) -> None:
        """Its history goes as far back as the user's. A snapshot holds only the base commit."""
        own = checkout / ".git"
        self._template.create(own, head, borrow=self._store / "objects")
        if self._original:
            (own / "shallow").unlink()
            with suppress(FileNotFoundError):
                shutil.copyfile(self._original / "shallow", own / "shallow")
        mark_as_copy(own, self._original or Path(checkout.name))
        shutil.copy2(_index_file(checkout), own / "index")

    def _git(self, checkout: Path, *arguments: str) -> str:
        _require_in_place(checkout)
        places = {"GIT_DIR": self._store, "GIT_WORK_TREE": checkout, "GIT_INDEX_FILE": _index_file(checkout)}
        env = ISOLATED | {name: str(place) for name, place in places.items()}
        return git(checkout, *arguments, env=env).decode().strip()


def _index_file(checkout: Path) -> Path:
    return checkout.parent.with_suffix(".checkout-index")


def _require_in_place(checkout: Path) -> None:
    if checkout.resolve() != checkout:
        raise GitError(f"a command has put a symbolic link in place of its checkout, {checkout}")


def _remove_since(checkout: Path, moment: int, folder_mode: int) -> None:
    """Removes each file whose status has changed since then, and each empty folder."""
    folders = [str(checkout)]
    for folder in folders:
        if os.lstat(folder).st_mode != folder_mode:
            Path(folder).chmod(stat.S_IMODE(folder_mode))
        for entry in [*os.scandir(folder)]:
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.stat(follow_symlinks=False).st_ctime_ns >= moment:
                Path(entry).unlink()
    for folder in reversed(folders[1:]):
        if os.lstat(folder).st_ctime_ns >= moment and not any(Path(folder).iterdir()):
            Path(folder).rmdir()
