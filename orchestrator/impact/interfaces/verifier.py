"""Contracts, predictions and verdicts for programs that work one module at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from orchestrator.errors import InputError, NotIndexedError
from orchestrator.graph import Graph
from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.contracts import contract
from orchestrator.impact.interfaces.prediction import predict_breaks
from orchestrator.impact.interfaces.signatures import fault_of, renamed_parameter
from orchestrator.impact.models import (
    BreakingChange,
    CompatibilityResult,
    InterfaceContract,
    Refactoring,
    SignatureChange,
    Target,
)
from orchestrator.impact.requests import Reference, Request, parse_requests
from orchestrator.index import Codebase
from orchestrator.index.languages import all_conventions, package_folder


class InterfaceVerifier:
    """Every call sees the repository as it is at that moment."""

    def __init__(self, repo_path: Path | str, graph: Graph | None = None) -> None:
        self._root = Path(repo_path)
        self._graph = graph

    def extract_contract(self, module_path: str) -> InterfaceContract:
        """The public classes and functions of a file, given by its path or its dotted name."""
        codebase = Codebase.open(self._root, self._graph)
        return contract(codebase, _find_file(codebase, str(module_path)))

    def predict_changes(self, intent: str, current: InterfaceContract) -> list[BreakingChange]:
        """What the intent would break of `current`. Call sites are listed if the repository has that module."""
        if not intent.strip():
            raise InputError("Intent text is required", "ERR-001")
        codebase = Codebase.open(self._root, self._graph)
        changes = []
        for request in parse_requests(intent).requests:
            for target in _targets(request, current) if not request.deprecate else ():
                changes += _predict(codebase, request, target)
        return [change.model_copy(update={"old_contract": current}) for change in changes]

    def verify_compatibility(self, changes: Sequence[BreakingChange]) -> CompatibilityResult:
        return breaks.verify_compatibility(changes)


def _find_file(codebase: Codebase, module_path: str) -> str:
    path = PurePath(module_path)
    path = path.relative_to(codebase.root) if path.is_relative_to(codebase.root) else path
    found = [path.as_posix()] if path.as_posix() in codebase.files else codebase.module_paths(module_path)
    if not found:
        raise NotIndexedError(f"Module not indexed: {module_path}", "ERR-003")
    if len(found) > 1:
        raise InputError(f"{module_path} names several files, so give one of: {', '.join(found)}")
    return found[0]


def _targets(request: Request, current: InterfaceContract) -> Iterator[Target]:
    subject, parameter = request.subject, None
    if subject.kind == "parameter" and subject.within:
        subject, parameter = Reference(subject.within[0], subject.within[1:]), subject.name
    names = [function.name for function in current.functions]
    for holder in current.classes:
        names += [holder.name, *(f"{holder.name}.{member}" for member in holder.public_methods + holder.attributes)]
    said = _parts(*reversed(subject.within), subject.name)
    file = _parts(package_folder(current.module_path) or current.module_path)
    matches = [name for name in names if _means(said, file + name.split("."))]
    for name in [name for name in matches if "." not in name] or matches:
        yield Target(path=current.module_path, symbol=name, parameter=parameter)
    if not matches and not parameter and _means(said, file):
        yield Target(path=current.module_path)


def _parts(*names: str) -> list[str]:
    """Descriptions such as "the user service" are left out."""
    suffixes = "|".join(re.escape(each.suffix) for each in all_conventions())
    spelled = (re.sub(rf"(?:{suffixes})\b|\(\)", "", name) for name in names if " " not in name)
    return [part for name in spelled for part in re.split(r"[./\\:]+", name) if part]


def _means(said: list[str], full_name: list[str]) -> bool:
    remaining = iter(full_name)
    return said[-1:] == full_name[-1:] and all(part in remaining for part in said)


def _predict(codebase: Codebase, request: Request, target: Target) -> list[BreakingChange]:
    if request.action == "make_private":
        request = replace(request, action="rename", to=f"_{request.subject.name.rpartition('.')[2]}")
    is_known = target.path in codebase.files and (not target.symbol or codebase.definition(target.path, target.symbol))
    if not is_known:
        description = _describe(request, target)
        return [description.without_context(target.path)] if description else []
    match request.action:
        case "rename" | "move" | "remove":
            return predict_breaks(codebase, [Refactoring(kind=request.action, target=target, to=request.to)])
        case "replace" | "change" | "make_private" | "make_public":
            return []
        case kind:
            return predict_breaks(codebase, [], [SignatureChange(kind=kind, target=target)])


def _describe(request: Request, target: Target) -> breaks.BreakDescription | None:
    """What the words alone say, for a contract that the repository does not hold."""
    entity, to = target.symbol or target.path, request.to or "another name"
    match request.action:
        case "rename" if target.parameter:
            return breaks.changed(entity, [renamed_parameter(target.parameter, to)])
        case "rename":
            return breaks.renamed(entity, to)
        case "move":
            return breaks.moved(entity, to)
        case "remove" if not target.parameter:
            return breaks.removed(entity)
        case "remove":
            return breaks.changed(entity, [fault_of("remove_parameter", target.parameter)])
        case "replace" | "change" | "make_private" | "make_public" | "add_optional":
            return None
        case kind:
            return breaks.changed(entity, [fault_of(kind, target.parameter)])
