"""The breaks that the requests of an intent will cause. Their call sites are the uses that have to change."""

import posixpath
from collections.abc import Iterator, Sequence

from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import argument_count, calls_of, enclosing_package, imports_of
from orchestrator.impact.interfaces.comparison import Comparison
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.signatures import ApiFault, Signature, fault_of, renamed_parameter
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.impact.interfaces.visibility import is_public, is_public_file, public_names
from orchestrator.impact.models import BreakingChange, Refactoring, SignatureChange, SignatureKind, Target
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of, package_folder
from orchestrator.index.records import Mention, Symbol


def predict_breaks(
    codebase: Codebase,
    refactorings: Sequence[Refactoring],
    signature_changes: Sequence[SignatureChange] = (),
    policy: BreakPolicy = DEFAULT_POLICY,
) -> list[BreakingChange]:
    """A deprecating refactoring breaks nothing. Nor does renaming a private name, as its users are renamed with it."""
    surface = Surface(codebase, policy)
    breaking = [refactoring for refactoring in refactorings if refactoring.takes_a_name]
    files = {refactoring.target.path for refactoring in breaking if not refactoring.target.symbol}
    found: list[BreakingChange] = []
    for refactoring in breaking:
        target = refactoring.target
        if target.parameter:
            found += _parameter_refactored(surface, refactoring)
        elif target.symbol:
            found += _definition_refactored(surface, refactoring, target.symbol)
        elif not enclosing_package(target.path, files):
            found += _file_refactored(surface, refactoring, files)
    for change in signature_changes:
        if change.kind != "add_optional":
            fault = fault_of(change.kind, change.target.parameter)
            found += _signature_changed(surface, change.target, change.kind, fault)
    return [change for change in found if not codebase.files[change.path].is_test]


def _file_refactored(surface: Surface, refactoring: Refactoring, files: set[str]) -> Iterator[BreakingChange]:
    codebase, path = surface.codebase, refactoring.target.path
    if not codebase.files[path].language:
        return
    if compatibility_of(path).packages_are_modules:
        if refactoring.kind == "remove" or posixpath.dirname(refactoring.to or path) != posixpath.dirname(path):
            each = refactoring if refactoring.kind == "remove" else refactoring.model_copy(update={"kind": "move"})
            for name in surface.top_level(path):
                yield from _definition_refactored(surface, each, name)
        return
    inside = [path, *(other for other in files if enclosing_package(other, files) == path)]
    if refactoring.kind == "rename" and (folder := package_folder(path)):
        inside = [other for other, file in codebase.files.items() if other.startswith(folder) and file.language]
    sites = imports_of(codebase, inside)
    name, public = codebase.module_name(path), is_public_file(surface, path)
    if refactoring.kind == "remove":
        public = public or any(public_names(surface, symbol) for symbol in surface.top_level(path).values())
        if public or sites:
            yield breaks.removed(name).at(codebase, path, None, public, sites)
    elif public:
        yield breaks.moved(name, refactoring.to or "another file").at(codebase, path, None, public, sites)


def _definition_refactored(surface: Surface, refactoring: Refactoring, name: str) -> Iterator[BreakingChange]:
    codebase, path = surface.codebase, refactoring.target.path
    to = refactoring.to or "another name"
    symbol = codebase.definition(path, name)
    if not symbol:
        return
    if refactoring.kind == "remove" and (inherited := _inherited(surface, symbol)):
        # Callers get the base's version in its place.
        yield from Comparison(Successors(codebase, codebase, surface.policy)).compare(symbol, inherited, symbol)
        return
    for each in _family(codebase, symbol) if refactoring.kind == "rename" else [symbol]:
        uses = [use for use in codebase.uses(each.path, each.name) if use.kind != "definition"]
        public = is_public(surface, each)
        if refactoring.kind == "remove":
            description = breaks.removed(each.name)
            own_lines = {(path, line) for line in range(each.start_line, each.end_line + 1)}
            uses = [use for use in uses if use.kind != "override" and (use.path, use.line) not in own_lines]
            is_break = public or any(use.certainty == "certain" for use in uses)
        elif refactoring.kind == "rename":
            description, is_break = breaks.renamed_definition(each, to), public
        else:
            description, is_break = breaks.moved(each.name, to), each.public and is_public_file(surface, path)
        if is_break:
            yield description.at(codebase, each.path, each.line, public, uses)


def _inherited(surface: Surface, member: Symbol) -> Symbol | None:
    holder = surface.holder(member)
    found = (surface.members(base).get(member.short_name) for base in (surface.lineage(holder)[1:] if holder else ()))
    return next(filter(None, found), None)


def _family(codebase: Codebase, symbol: Symbol) -> list[Symbol]:
    return [symbol, *codebase.overrides(symbol.path, symbol.name)] if symbol.parent else [symbol]


def _parameter_refactored(surface: Surface, refactoring: Refactoring) -> Iterator[BreakingChange]:
    target = refactoring.target
    if refactoring.kind == "rename":
        yield from _signature_changed(surface, target, None, renamed_parameter(target.parameter, refactoring.to))
    else:
        fault = fault_of("remove_parameter", target.parameter)
        yield from _signature_changed(surface, target, "remove_parameter", fault)


def _signature_changed(
    surface: Surface, target: Target, kind: SignatureKind | None, fault: ApiFault
) -> Iterator[BreakingChange]:
    """A `kind` of None stands for renaming the parameter."""
    codebase = surface.codebase
    symbol = codebase.definition(target.path, target.symbol or "")
    for each in _family(codebase, symbol) if symbol else ():
        signature = surface.signature(each) or Signature()
        if _changes_nothing(kind, each, signature, target.parameter):
            continue
        calls = [
            call for call in calls_of(surface, each) if _must_change(kind, call, each, signature, target.parameter)
        ]
        public = is_public(surface, each)
        if public or (kind and calls):
            entity = f"{each.name}.{conventions_of(each.path).constructors[0]}" if each.kind == "class" else each.name
            yield breaks.changed(entity, [fault]).at(codebase, each.path, each.line, public, calls)


def _changes_nothing(kind: SignatureKind | None, symbol: Symbol, signature: Signature, name: str | None) -> bool:
    parameter = signature.named.get(name or "")
    if kind is None:
        return not parameter or parameter.kind == "positional_only"
    if kind in ("make_async", "make_sync"):
        return symbol.is_async == (kind == "make_async")
    if parameter and kind == "make_required":
        return parameter.default is None
    return parameter is not None and kind == f"make_{parameter.kind}"


def _must_change(
    kind: SignatureKind | None, use: Mention, symbol: Symbol, signature: Signature, name: str | None
) -> bool:
    """Whether a call has to change. One that unpacks its arguments may have to."""
    if not use.call or name not in signature.named or use.call.unpacks_positional or use.call.unpacks_keywords:
        return True
    at = signature.position(name)
    by_position = at is not None and at < argument_count(use.call, symbol)
    by_keyword = any(keyword.name == name for keyword in use.call.keywords)
    return {
        None: by_keyword,
        "make_positional_only": by_keyword,
        "make_keyword_only": by_position,
        "remove_parameter": by_keyword or by_position,
        "make_required": not (by_keyword or by_position),
    }.get(kind, True)
