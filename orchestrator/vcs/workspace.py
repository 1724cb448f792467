"""A private git repository in which patches become trees, checkouts and commits.

It borrows the base commit's objects and writes nothing to the user's repository. It ignores the user's git
configuration and every attribute that converts content, so a file here is exactly the bytes that git stores:
line ends stay as they are, and an LFS file stays a pointer.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.git import GitError, Objects, git
from orchestrator.index.files import ListedFiles
from orchestrator.index.git_files import GitFiles
from orchestrator.vcs import spares
from orchestrator.vcs.git_folder import ISOLATED, GitFolderTemplate
from orchestrator.vcs.patches import joined, text_edits
from orchestrator.vcs.repository import FALLBACK_IDENTITY, identity_variables
from orchestrator.vcs.scratch import new_scratch, remove_scratch
from orchestrator.vcs.work_trees import WorkTrees

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"

_KEPT_BASES = 4
_MANY_EDITS = 50


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


@dataclass(frozen=True)
class _BaseTree:
    """Every step of a run starts from the same tree. It is known by its id, whichever workspace reads it first."""

    id: str
    store: Path = field(compare=False)


class Workspace:
    def __init__(self, parent: Path, base: str, objects: Path | bytes, ignore_rules: str = "") -> None:
        """`objects` is the objects folder of a repository that has `base`, or a pack of that commit."""
        self.base = base
        self.folder = new_scratch(parent)
        self._store = self.folder / "git"
        self._original = objects.parent if isinstance(objects, Path) else None
        self._numbers = count(1)
        self._objects = Objects(self._store, {**ISOLATED, "GIT_DIR": str(self._store)})
        work_tree = self._original.parent if self._original and self._original.name == ".git" else None
        self._git_files = GitFiles(self._objects, work_tree)
        # Starting git is most of a small task's cost, so nothing is asked twice. An object never changes.
        self._entries: dict[str, Mapping[str, TreeEntry]] = {}
        self._contents: dict[str, bytes] = {}
        self._ids: dict[bytes, str] = {}
        self._indexes: dict[str, str] = {}
        template = GitFolderTemplate(self.folder.parent, base, ignore_rules)
        self._work_trees = WorkTrees(self._store, template, self._original)
        try:
            template.create(self._store, self.base, borrow=objects if isinstance(objects, Path) else None)
            if isinstance(objects, bytes):
                self._git("index-pack", "--stdin", stdin=objects)
            self.base_tree = self._text("rev-parse", f"{base}^{{tree}}")
            self._base_tree = _BaseTree(self.base_tree, self._store)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._objects.close()
        self._work_trees.keep_spare()
        remove_scratch(self.folder)

    def apply(self, patches: Iterable[bytes], onto: str | None = None) -> str:
        """The tree that results from the patches, in order. Raises `ChangeError` if one does not fit."""
        tree = onto or self.base_tree
        try:
            for patch in filter(None, joined(patches)):
                tree = self._apply_many_edits(patch, tree) or self._apply_with_git(patch, tree)
        except GitError as error:
            raise ChangeError(str(error)) from None
        return tree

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

    def mentioning(self, tree: str, word: str, folder: str = ".") -> list[str]:
        """The text files below `folder` that hold it as a whole word."""
        try:
            found = self._git("grep", "-I", "-l", "-z", "-w", "-F", "-e", word, tree, "--", folder)
        except GitError:  # Git's way of saying that there is none.
            return []
        return [name.removeprefix(f"{tree}:") for name in _names(found)]

    def raw_commit(self, commit: str) -> bytes:
        return self._git("cat-file", "commit", commit)

    def entries(self, tree: str) -> Mapping[str, TreeEntry]:
        """In git's order."""
        if tree not in self._entries:
            self._entries[tree] = self._list(tree)
        return self._entries[tree]

    def content(self, entry: TreeEntry) -> bytes:
        if entry.mode != SUBMODULE and entry.object_id not in self._contents:
            self._remember(entry.object_id, self._objects.read(entry.object_id))
        return self._contents.get(entry.object_id, b"")

    def files(self, tree: str, name: str) -> ListedFiles:
        """What a checkout called `name` would hold, without making one. It can be read until the workspace closes."""
        blobs = {path: entry for path, entry in self.entries(tree).items() if entry.mode != SUBMODULE}
        listed = self._git_files.files(blobs)
        return ListedFiles(self.folder / "files" / name, self.repository_name(name), listed)

    def repository_name(self, name: str) -> str:
        """What the index calls the repository of a checkout with this name."""
        return self._work_trees.repository_name(name)

    def store(self, content: bytes, mode: str) -> TreeEntry:
        self.store_all([content])
        return TreeEntry(mode, self._ids[content])

    def store_all(self, contents: Iterable[bytes]) -> None:
        """Starts git once, and `store` then needs none."""
        if new := [content for content in dict.fromkeys(contents) if content not in self._ids]:
            commands = (b"blob\nmark :1\ndata %d\n%b\nget-mark :1\n" % (len(content), content) for content in new)
            ids = self._text("-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", stdin=b"".join(commands))
            for object_id, content in zip(ids.split(), new, strict=True):
                self._remember(object_id, content)

    def replace(self, tree: str, entries: Mapping[str, TreeEntry | None]) -> str:
        """The tree with these entries put in; None removes one."""
        present = self.entries(tree)
        if all(present.get(path) == entry for path, entry in entries.items()):
            return tree
        absent = TreeEntry("0", "0" * len(self.base))
        rows = (f"{' '.join(entry or absent)}\t{path}\0" for path, entry in entries.items())
        index = self._index_of(tree)
        self._git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), env=index)
        return self._write_tree(index)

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

    def checkout(self, tree: str, name: str, reuse: Path | None = None) -> Path:
        """A work tree, called `name`, with a repository of its own in which tools may do as they like.

        `reuse` is an earlier checkout that is no longer needed. Only what differs is written to it, and all that tools
        have left in it goes.
        """
        entries = self.entries(tree).values()
        # Git does not clean inside a submodule's folder.
        with_spare = len(entries) >= spares.MIN_FILES and all(entry.mode != SUBMODULE for entry in entries)
        head = self.base if tree == self.base_tree else self.commit(tree, self.base, "Apply the finished tasks")
        return self._work_trees.make(tree, head, name, reuse, with_spare=with_spare)

    def capture(self, checkout: Path) -> str:
        """The tree of a checkout as it is now, without ignored files."""
        return self._work_trees.capture(checkout)

    def _apply_with_git(self, patch: bytes, tree: str) -> str:
        index = self._index_of(tree)
        self._git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
        return self._write_tree(index)

    def _apply_many_edits(self, patch: bytes, tree: str) -> str | None:
        """`git apply` writes a file for each new content, and this one pack. None unless it is exactly the same."""
        edits = text_edits(patch)
        if len(edits) < _MANY_EDITS:
            return None
        present = self.entries(tree)
        if any(present.get(edit.path) != (edit.mode, edit.old_id) for edit in edits):
            return None
        self._objects.expect(edit.old_id for edit in edits if edit.old_id not in self._contents)
        contents = [edit.applied_to(self.content(present[edit.path])) for edit in edits]
        self.store_all(contents)
        if [self._ids[content] for content in contents] != [edit.new_id for edit in edits]:
            return None
        return self.replace(tree, {edit.path: TreeEntry(edit.mode, edit.new_id) for edit in edits})

    def _list(self, tree: str) -> Mapping[str, TreeEntry]:
        """By how it differs from the base, which is much less to read."""
        base = _listing(self._base_tree)
        if tree == self.base_tree:
            return base
        entries = dict(base)
        fields = _names(self._git("diff-tree", "-r", "-z", self.base_tree, tree))
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, mode, old_id, object_id, status = details.split()
            if SUBMODULE not in (old_mode.lstrip(":"), mode):
                self._objects.expect(each for each in (old_id, object_id) if each.strip("0"))
            if status == "D":
                del entries[path]
            else:
                entries[path] = TreeEntry(mode, object_id)
        if entries.keys() <= base.keys():
            return entries
        return {path: entries[path] for path in sorted(entries, key=os.fsencode)}

    def _remember(self, object_id: str, content: bytes) -> None:
        self._contents[object_id], self._ids[content] = content, object_id

    def _index_of(self, tree: str) -> dict[str, str]:
        """A new index file, to change."""
        file = self.folder / f"{next(self._numbers)}.index"
        index = {"GIT_INDEX_FILE": str(file)}
        if tree in self._indexes:
            shutil.copyfile(self._indexes[tree], file)
        elif tree == self.base_tree:
            file.write_bytes(_index_content(self._base_tree))
        else:
            self._git("read-tree", tree, env=index)
        return index

    def _write_tree(self, index: Mapping[str, str]) -> str:
        tree = self._text("write-tree", "--missing-ok", env=index)  # Or git looks for every file of a changed folder.
        self._indexes[tree] = index["GIT_INDEX_FILE"]
        return tree

    def _git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return _git(self._store, *arguments, stdin=stdin, env=env)

    def _text(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return self._git(*arguments, stdin=stdin, env=env).decode().strip()


def _git(store: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    return git(store, *arguments, stdin=stdin, env={**ISOLATED, "GIT_DIR": str(store), **(env or {})})


@lru_cache(maxsize=_KEPT_BASES)
def _listing(tree: _BaseTree) -> Mapping[str, TreeEntry]:
    entries = {}
    for row in _names(_git(tree.store, "ls-tree", "-r", "-z", tree.id)):
        details, _, path = row.partition("\t")
        mode, _, object_id = details.split()
        entries[path] = TreeEntry(mode, object_id)
    return entries


@lru_cache(maxsize=_KEPT_BASES)
def _index_content(tree: _BaseTree) -> bytes:
    file = tree.store / "base.index"
    _git(tree.store, "read-tree", tree.id, env={"GIT_INDEX_FILE": str(file)})
    return file.read_bytes()


def _names(output: bytes) -> list[str]:
    return [name for name in os.fsdecode(output).split("\0") if name]
