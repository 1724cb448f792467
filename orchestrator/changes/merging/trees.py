"""Merges three trees, following the files that one side has renamed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from orchestrator.changes.merging.files import merge_file
from orchestrator.changes.merging.lines import with_markers
from orchestrator.changes.merging.sides import ConflictError, changed_side, one_changed
from orchestrator.vcs.workspace import EXECUTABLE, FILE, TreeEntry, Workspace

Entries = Mapping[str, TreeEntry]


@dataclass
class TreeMerge:
    tree: str
    """With conflicts, their files hold git's markers, or else the version that was not deleted."""
    conflicts: dict[str, str] = field(default_factory=dict)
    """The reason, by path."""


def merge_trees(workspace: Workspace, base: str, ours: str, theirs: str) -> TreeMerge:
    if one_changed(base, ours, theirs):
        return TreeMerge(changed_side(base, ours, theirs))
    our_moves, their_moves = workspace.renames(base, ours), workspace.renames(base, theirs)
    conflicts = {
        our_moves[path]: f"the other side moved it to {new}"
        for path, new in their_moves.items()
        if our_moves.get(path, new) != new
    }
    old, mine, other = (workspace.entries(tree) for tree in (base, ours, theirs))
    # A move onto a path that the other side has taken is left as a deletion and an addition.
    moves = {path: new for path, new in our_moves.items() if new not in other or path not in other}
    moves |= {path: new for path, new in their_moves.items() if path not in our_moves and new not in mine}
    old, mine, other = (_moved(entries, moves) for entries in (old, mine, other))
    merged = dict(mine)
    for path in {path for path, _ in old.items() ^ other.items()}:
        entry, conflict = _merge_entry(workspace, path, old.get(path), mine.get(path), other.get(path))
        merged.pop(path, None)
        merged |= {path: entry} if entry else {}
        conflicts |= {path: conflict} if conflict else {}
    for path, reason in _clashes(merged, mine).items():
        del merged[path]
        conflicts[path] = reason
    present = workspace.entries(ours)
    changes = {path: merged.get(path) for path, _ in present.items() ^ merged.items()}
    return TreeMerge(workspace.replace(ours, changes), dict(sorted(conflicts.items())))


def _moved(entries: Entries, moves: Mapping[str, str]) -> Entries:
    return {moves.get(path, path): entry for path, entry in entries.items()}


def _merge_entry(
    workspace: Workspace, path: str, base: TreeEntry | None, ours: TreeEntry | None, theirs: TreeEntry | None
) -> tuple[TreeEntry | None, str | None]:
    if one_changed(base, ours, theirs):
        return changed_side(base, ours, theirs), None
    if not ours or not theirs:
        return ours or theirs, "one deleted it, and the other changed it"
    if not {ours.mode, theirs.mode} <= {FILE, EXECUTABLE}:
        return ours, "both changed a link or a submodule"
    mode = changed_side(base.mode if base else FILE, ours.mode, theirs.mode)
    contents = [workspace.content(entry) if entry else b"" for entry in (base, ours, theirs)]
    try:
        return workspace.store(merge_file(path, *contents), mode), None
    except ConflictError as error:
        is_text = not any(b"\0" in content for content in contents)
        return workspace.store(with_markers(*contents), mode) if is_text else ours, str(error)


def _clashes(merged: Entries, ours: Entries) -> dict[str, str]:
    """Their new paths that git, or a file system that ignores letter case, cannot hold beside ours."""
    kept = {path.casefold(): path for path in merged if path in ours}
    added = [path for path in merged if path not in ours]
    folders = {folder for path in kept.values() for folder in _folders(path)} if added else set()
    clashes = {}
    for path in added:
        if path.casefold() in kept:
            clashes[path] = f"it differs from {kept[path.casefold()]} only in letter case"
        elif path in folders or any(folder in merged for folder in _folders(path)):
            clashes[path] = "one side has a file where the other has a folder"
    return clashes


def _folders(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents[:-1]]
