"""Carries out several refactorings, each on the code that the one before it left."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from orchestrator.changes.actions import ActionPlan, folder_reader
from orchestrator.changes.refactorings.draft import Draft, OldName
from orchestrator.changes.refactorings.python import PythonDraft
from orchestrator.changes.refactorings.typescript import TypeScriptDraft
from orchestrator.errors import ChangeError, Notice
from orchestrator.graph import Graph
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase
from orchestrator.vcs.tree import File

_LANGUAGES: Mapping[str | None, type[Draft[Any]]] = {"python": PythonDraft, "typescript": TypeScriptDraft}


@dataclass
class _Result:
    files: dict[str, File | None] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    providers: set[str] = field(default_factory=set)


def refactor(
    root: Path, refactorings: Sequence[Refactoring], graph: Graph | None = None
) -> tuple[ActionPlan, list[Notice]]:
    """The plan that makes the change, and what it leaves for a person to look at. Writes nothing under `root`.

    All targets are named as they are before the first refactoring. Raises `ChangeError` if one is refused.
    """
    done = _apply(root, refactorings, graph, OldName.GOES)
    return ActionPlan.from_files(done.files, folder_reader(root)), done.notices


def first_step(root: Path, refactorings: Sequence[Refactoring], graph: Graph | None = None) -> ActionPlan:
    """The plan that adds the new names beside the old ones. The other files can then follow in any order.

    Where the two cannot stand side by side, as when one rename frees a name for another, it is the whole change.
    """
    additive = [each for each in refactorings if each.kind != "remove" or each.deprecate]
    try:
        done = _apply(root, additive, graph, OldName.STAYS)
    except ChangeError:
        return refactor(root, refactorings, graph)[0]
    return ActionPlan.from_files(
        {p: file for p, file in done.files.items() if p in done.providers}, folder_reader(root)
    )


def _apply(root: Path, refactorings: Sequence[Refactoring], graph: Graph | None, old_name: OldName) -> _Result:
    result = _Result()
    waiting = list(refactorings)
    with tempfile.TemporaryDirectory(prefix="volks-") as scratch:
        folder = root
        while waiting:
            codebase = Codebase.open(folder, graph)
            done, draft = _first_possible(codebase, waiting, old_name)
            changes = _with_modes(draft.result(), folder)
            result.files |= changes
            result.notices += draft.notices
            result.providers.update(draft.providers, draft.written, draft.moves, draft.moves.values())
            waiting = [_following(each, done, draft.moves) for each in waiting if each != done]
            if waiting and folder == root:
                folder = Path(scratch, root.resolve().name)
                read = folder_reader(root)
                _write(folder, {path: read(path) for path, file in codebase.files.items() if file.digest})
            if waiting:
                _write(folder, changes)
    return result


def _first_possible(
    codebase: Codebase, waiting: list[Refactoring], old_name: OldName
) -> tuple[Refactoring, Draft[Any]]:
    """One that is refused now may be possible later: a removal can take away the last caller of another."""
    refusals = []
    for refactoring in waiting:
        try:
            return refactoring, _draft(codebase, refactoring, old_name)
        except ChangeError as error:
            refusals.append(error)
    raise refusals[0]


def _draft(codebase: Codebase, refactoring: Refactoring, old_name: OldName) -> Draft[Any]:
    path = refactoring.target.path
    if path not in codebase.files:
        raise ChangeError(f"There is no file {path}", "ERR-003")
    if not (language := _LANGUAGES.get(codebase.files[path].language)):
        raise ChangeError(f"{path} is not in a language that Volks can refactor")
    draft = language(codebase, OldName.WARNS if refactoring.deprecate else old_name)
    draft.providers.add(path)
    try:
        draft.apply(refactoring)
    except RecursionError:
        raise ChangeError(f"Code that uses {path} is nested too deeply to be refactored") from None
    return draft


def _following(later: Refactoring, done: Refactoring, moves: Mapping[str, str]) -> Refactoring:
    """`later`, with the name and path that its target has now."""
    path, symbol = moves.get(later.target.path, later.target.path), later.target.symbol
    changed = done.target.symbol
    is_inside = path == done.target.path and f"{symbol}.".startswith(f"{changed}.")
    if symbol and changed and done.to and is_inside and not done.target.parameter:
        if done.kind == "move":
            path = done.to
        elif done.kind == "rename":
            symbol = ".".join([*changed.split(".")[:-1], done.to]) + symbol.removeprefix(changed)
    to = moves.get(later.to, later.to) if later.to and later.kind == "move" else later.to
    return later.model_copy(
        update={"target": later.target.model_copy(update={"path": path, "symbol": symbol}), "to": to}
    )


def _with_modes(files: Mapping[str, File | bytes | None], folder: Path) -> dict[str, File | None]:
    read = folder_reader(folder)
    return {
        path: File(new, bool((old := read(path)) and old.executable)) if isinstance(new, bytes) else new
        for path, new in files.items()
    }


def _write(folder: Path, files: Mapping[str, File | None]) -> None:
    for name, file in files.items():
        path = folder / PurePosixPath(name)
        if file is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(0o755 if file.executable else 0o644)
