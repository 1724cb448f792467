"""Carries out several refactorings, each on the code that the one before it left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.changes.actions import ActionPlan, Reader, file_reader
from orchestrator.changes.refactorings.draft import Circumstances, Draft, OldName
from orchestrator.changes.refactorings.untested import untested
from orchestrator.errors import ChangeError, Notice, NoticeKind
from orchestrator.graph import Graph
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase
from orchestrator.index.files import ListedFile, ListedFiles
from orchestrator.index.languages import part_of
from orchestrator.vcs.tree import File


@dataclass
class _Result:
    files: dict[str, File | None] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    providers: set[str] = field(default_factory=set)
    left: set[str] = field(default_factory=set)


class Refactored(NamedTuple):
    plan: ActionPlan
    notices: list[Notice]
    left: set[str]
    """The files with lines that will fail if they do mean what has changed."""


def refactor(
    root: Path | Codebase, refactorings: Sequence[Refactoring], graph: Graph | None = None, project: Path | None = None
) -> tuple[ActionPlan, list[Notice]]:
    """The plan that makes the change, and what it leaves for a person to look at. Writes nothing under `root`.

    All targets are named as they are before the first refactoring. Raises `ChangeError` if one is refused.
    If `root` is a copy, `project` is the folder whose environment holds the libraries that the code uses.
    """
    plan, notices, _ = carry_out(_opened(root, graph), refactorings, project)
    return plan, notices


def carry_out(codebase: Codebase, refactorings: Sequence[Refactoring], project: Path | None = None) -> Refactored:
    done = _apply(codebase.within(""), refactorings, Circumstances(OldName.GOES, project or codebase.root))
    return Refactored(ActionPlan.from_files(done.files, file_reader(codebase.origin)), done.notices, done.left)


def first_step(
    root: Path | Codebase, refactorings: Sequence[Refactoring], graph: Graph | None = None, project: Path | None = None
) -> ActionPlan:
    """The plan that adds the new names beside the old ones. The other files can then follow in any order.

    Where the two cannot stand side by side, as when one rename frees a name for another, it is the whole change.
    """
    codebase = _opened(root, graph)
    if any(each.kind in ("signature", "replace") for each in refactorings):
        return refactor(codebase, refactorings, graph, project)[0]
    additive = [each for each in refactorings if each.kind != "remove" or each.deprecate]
    # Among several, one's user may be another's provider.
    circumstances = Circumstances(OldName.STAYS, project or codebase.root, keeps_only_providers=len(additive) == 1)
    try:
        done = _apply(codebase, additive, circumstances)
    except ChangeError:
        return refactor(codebase, refactorings, graph, project)[0]
    return ActionPlan.from_files(
        {p: file for p, file in done.files.items() if p in done.providers}, file_reader(codebase.origin)
    )


def _opened(root: Path | Codebase, graph: Graph | None) -> Codebase:
    return root.within("") if isinstance(root, Codebase) else Codebase.open(root, graph)


def _apply(codebase: Codebase, refactorings: Sequence[Refactoring], circumstances: Circumstances) -> _Result:
    result = _Result()
    waiting = list(refactorings)
    while waiting:
        done, draft = _first_possible(codebase, waiting, circumstances)
        changes = _restyled(draft, _with_modes(draft.result(), file_reader(codebase.origin)), done.target.path)
        result.files |= changes
        result.notices += draft.notices
        result.left.update(path for path, _ in draft.left if draft.old_name is OldName.GOES)
        result.left = {draft.moves.get(path, path) for path in result.left}
        result.providers.update(draft.providers, draft.written, draft.moves, draft.moves.values())
        waiting = [following(each, done, draft.moves) for each in waiting if each != done and not _is_done(each, draft)]
        if waiting:
            codebase = _after(codebase, changes)
    return result


def _after(codebase: Codebase, changes: Mapping[str, File | None]) -> Codebase:
    origin = codebase.origin
    if not isinstance(origin, ListedFiles):
        readable = {
            path: ListedFile(file.digest, file.size, partial(origin.read, path), origin.is_executable(path))
            for path, file in codebase.files.items()
            if file.digest
        }
        origin = ListedFiles(codebase.root, codebase.repository, readable)
    changed = {
        path: file and ListedFile.in_memory(file.content, is_executable=file.executable)
        for path, file in changes.items()
    }
    return Codebase.open(origin.changed(changed), codebase.graph)


def _first_possible(
    codebase: Codebase, waiting: list[Refactoring], circumstances: Circumstances
) -> tuple[Refactoring, Draft[Any]]:
    """One that is refused now may be possible later: a removal can take away the last caller of another."""
    refusals = []
    for refactoring in waiting:
        try:
            return refactoring, _draft(codebase, refactoring, circumstances)
        except ChangeError as error:
            refusals.append(error)
    raise refusals[0]


def _draft(codebase: Codebase, refactoring: Refactoring, circumstances: Circumstances) -> Draft[Any]:
    path = refactoring.target.path
    if path not in codebase.files:
        raise ChangeError(f"There is no file {path}", "ERR-003")
    if not (language := codebase.files[path].language):
        raise ChangeError(f"{path} is not in a language that Volks can refactor")
    draft: Draft[Any] = part_of(language, "refactorings")(
        codebase, replace(circumstances, old_name=OldName.WARNS) if refactoring.deprecate else circumstances
    )
    draft.providers.add(path)
    try:
        draft.apply(refactoring)
    except RecursionError:
        raise ChangeError(f"Code that uses {path} is nested too deeply to be refactored") from None
    if draft.old_name is OldName.GOES:
        what = "The change probably breaks what was left here, and no test is known to run it"
        draft.report("UNTESTED_USE", what, untested(codebase, draft.left), NoticeKind.PROBABLE_BREAK)
    return draft


def _is_done(later: Refactoring, draft: Draft[Any]) -> bool:
    """A rename may have had to take another's target along."""
    target = later.target
    return later.kind == "rename" and not target.parameter and (target.path, target.symbol, later.to) in draft.renamed


def following(later: Refactoring, done: Refactoring, moves: Mapping[str, str]) -> Refactoring:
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


def _with_modes(files: Mapping[str, File | bytes | None], read: Reader) -> dict[str, File | None]:
    return {
        path: File(new, bool((old := read(path)) and old.executable)) if isinstance(new, bytes) else new
        for path, new in files.items()
    }


def _restyled(draft: Draft[Any], files: dict[str, File | None], target: str) -> dict[str, File | None]:
    """A new file takes after the file that it was, or else after the target's."""
    present = {path: file for path, file in files.items() if file}
    origins = dict.fromkeys(present.keys() - draft.codebase.files.keys(), target)
    origins |= {new: old for old, new in draft.moves.items()}
    styled = draft.restyled({path: file.content for path, file in present.items()}, origins)
    return files | {path: File(content, present[path].executable) for path, content in styled.items()}
