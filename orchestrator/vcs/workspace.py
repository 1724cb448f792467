"""A private git repository in which patches become trees, checkouts and commits.

It borrows the base commit's objects and writes nothing to the user's repository. It ignores the user's git
configuration and every attribute that converts content, so a file here is exactly the bytes that git stores:
line ends stay as they are, and an LFS file stays a pointer.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.git import GitError, git
from orchestrator.index.listing import mark_as_copy
from orchestrator.vcs.repository import FALLBACK_IDENTITY, identity_variables
from orchestrator.vcs.scratch import new_scratch, remove_scratch

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"

_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
_NO_CONVERSION = "* -text -filter -ident -working-tree-encoding\n"
_LITTER = "__pycache__/ *.pyc *.egg-info/ .*_cache/ .hypothesis/ .coverage .aider* .DS_Store node_modules/ .venv/"


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


class Workspace:
    def __init__(self, parent: Path, base: str, objects: Path | bytes, ignore_rules: str = "") -> None:
        """`objects` is the objects folder of a repository that has `base`, or a pack of that commit."""
        self.base = base
        self._ignore_rules = ignore_rules
        self.folder = new_scratch(parent)
        self._store = self.folder / "git"
        self._original = objects.parent if isinstance(objects, Path) else None
        self._numbers = count(1)
        # Starting git is most of a small task's cost, so nothing is asked twice. An object never changes.
        self._entries: dict[str, dict[str, TreeEntry]] = {}
        self._contents: dict[str, bytes] = {}
        try:
            self._create(self._store, self.base, borrow=objects if isinstance(objects, Path) else None)
            if isinstance(objects, bytes):
                self._git("index-pack", "--stdin", stdin=objects)
            self.base_tree = self._text("rev-parse", f"{base}^{{tree}}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        remove_scratch(self.folder)

    def apply(self, patches: Iterable[bytes], onto: str | None = None) -> str:
        """The tree that results from the patches, in order. Raises `ChangeError` if one does not fit."""
        tree = onto or self.base_tree
        if not (patches := [patch for patch in patches if patch]):
            return tree
        index = self._index_of(tree)
        try:
            for patch in patches:
                self._git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
            return self._text("write-tree", env=index)
        except GitError as error:
            raise ChangeError(str(error)) from None

    def patch(self, before: str, after: str) -> bytes:
        return self._git("diff-tree", "-r", "--patch", "--binary", "--full-index", before, after)

    def changed(self, before: str, after: str) -> list[str]:
        return sorted({path for path, _ in self.entries(before).items() ^ self.entries(after).items()})

    def renames(self, before: str, after: str) -> dict[str, str]:
        """The new path of each file that git takes to have moved, by its old one."""
        if not self.entries(before).keys() - self.entries(after).keys():
            return {}
        fields = _names(self._git("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", before, after))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def mentioning(self, tree: str, word: str) -> list[str]:
        """The text files that hold it as a whole word."""
        try:
            found = self._git("grep", "-I", "-l", "-z", "-w", "-F", "-e", word, tree)
        except GitError:  # Git's way of saying that there is none.
            return []
        return [name.removeprefix(f"{tree}:") for name in _names(found)]

    def raw_commit(self, commit: str) -> bytes:
        return self._git("cat-file", "commit", commit)

    def entries(self, tree: str) -> Mapping[str, TreeEntry]:
        if tree not in self._entries:
            self._entries[tree] = dict(map(_tree_entry, _names(self._git("ls-tree", "-r", "-z", tree))))
        return self._entries[tree]

    def content(self, entry: TreeEntry) -> bytes:
        if entry.mode != SUBMODULE and entry.object_id not in self._contents:
            self._contents[entry.object_id] = self._git("cat-file", "blob", entry.object_id)
        return self._contents.get(entry.object_id, b"")

    def store(self, content: bytes, mode: str) -> TreeEntry:
        known = next((object_id for object_id, stored in self._contents.items() if stored == content), None)
        return TreeEntry(mode, known or self._text("hash-object", "-w", "--stdin", stdin=content))

    def replace(self, tree: str, entries: Mapping[str, TreeEntry | None]) -> str:
        """The tree with these entries put in; None removes one."""
        wanted = {path: entry for path, entry in {**self.entries(tree), **entries}.items() if entry}
        if known := next((other for other, listed in self._entries.items() if listed == wanted), None):
            return known
        absent = TreeEntry("0", "0" * len(self.base))
        rows = (f"{' '.join(entry or absent)}\t{path}\0" for path, entry in entries.items())
        index = self._index_of(tree)
        self._git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), env=index)
        return self._text("write-tree", env=index)

    def commit(
        self,
        tree: str,
        parent: str,
        message: str,
        identity: tuple[str, str] = FALLBACK_IDENTITY,
        author: Mapping[str, str] | None = None,
    ) -> str:
        """`author` holds git's variables for an author other than `identity`."""
        text = message.replace("\0", "").encode(errors="replace")
        return self._text(
            "commit-tree", "-p", parent, tree, stdin=text, env={**identity_variables(identity), **(author or {})}
        )

    def reword(self, commit: str, edit: Callable[[str], str]) -> str:
        """The same commit, with its message passed through `edit`."""
        header, _, message = self.raw_commit(commit).partition(b"\n\n")
        reworded = edit(message.decode(errors="replace")).encode(errors="replace")
        return self._text("hash-object", "-w", "-t", "commit", "--stdin", stdin=header + b"\n\n" + reworded)

    def add_objects(self, pack: bytes) -> None:
        self._git("index-pack", "--stdin", stdin=pack)

    def pack(self, commit: str) -> bytes:
        """The objects that `commit` adds to the base."""
        return self._git("pack-objects", "--revs", "--stdout", "--quiet", stdin=f"{commit}\n^{self.base}\n".encode())

    def checkout(self, tree: str, name: str) -> Path:
        """A new work tree, called `name`, with a repository of its own in which tools may do as they like."""
        folder = self.folder / str(next(self._numbers)) / name
        head = self.base if tree == self.base_tree else self.commit(tree, self.base, "Apply the finished tasks")
        self._create(folder / ".git", head, borrow=self._store / "objects")
        self._show_history(folder / ".git")
        mark_as_copy(folder / ".git", self._original or Path(name))
        git(folder, "read-tree", "-u", "--reset", "HEAD", env=_ISOLATED)
        shutil.copy2(folder / ".git/index", f"{folder.parent}.index")
        return folder

    def capture(self, checkout: Path) -> str:
        """The tree of a checkout as it is now, without ignored files. Its own `.git` is not trusted."""
        env = {
            "GIT_DIR": str(self._store),
            "GIT_WORK_TREE": str(checkout),
            "GIT_INDEX_FILE": f"{checkout.parent}.index",
        }
        git(checkout, "add", "--all", env=_ISOLATED | env)
        return self._text("write-tree", env={"GIT_INDEX_FILE": env["GIT_INDEX_FILE"]})

    def _show_history(self, store: Path) -> None:
        """As far back as the user's repository has it. A snapshot holds only the base commit."""
        if self._original:
            (store / "shallow").unlink()
            with suppress(FileNotFoundError):
                shutil.copyfile(self._original / "shallow", store / "shallow")

    def _create(self, store: Path, head: str, borrow: Path | None) -> None:
        for name in ("info", "refs", "objects/info", "objects/pack"):
            (store / name).mkdir(parents=True)
        (store / "config").write_text(_configuration(self.folder.parent, "sha1" if len(head) == 40 else "sha256"))
        (store / "HEAD").write_text(f"{head}\n")
        (store / "info/attributes").write_text(_NO_CONVERSION)
        (store / "info/exclude").write_text("\n".join([self._ignore_rules, *_LITTER.split()]), encoding="utf-8")
        (store / "shallow").write_text(f"{self.base}\n")
        if borrow:
            (store / "objects/info/alternates").write_bytes(os.fsencode(borrow) + b"\n")

    def _index_of(self, tree: str) -> dict[str, str]:
        index = {"GIT_INDEX_FILE": str(self.folder / f"{next(self._numbers)}.index")}
        self._git("read-tree", tree, env=index)
        return index

    def _git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return git(self._store, *arguments, stdin=stdin, env={**_ISOLATED, "GIT_DIR": str(self._store), **(env or {})})

    def _text(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return self._git(*arguments, stdin=stdin, env=env).decode().strip()


@cache
def _configuration(parent: Path, object_format: str) -> str:
    """What `git init` finds out about the file system there."""
    probe = new_scratch(parent)
    try:
        git(probe, "init", "--quiet", "--template=", f"--object-format={object_format}", env=_ISOLATED)
        return (probe / ".git/config").read_text()
    finally:
        remove_scratch(probe)


def _tree_entry(row: str) -> tuple[str, TreeEntry]:
    details, _, path = row.partition("\t")
    mode, _, object_id = details.split()
    return path, TreeEntry(mode, object_id)


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]
