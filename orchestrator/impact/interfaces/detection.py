"""The breaks between two snapshots, each reported once, where the definition stood, however many names lead to it."""

from collections.abc import Iterable, Iterator

from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import dangling_imports, dangling_uses, enclosing_package
from orchestrator.impact.interfaces.comparison import Comparison
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.exports import export_breaks
from orchestrator.impact.interfaces.inheritance import inheritance_breaks
from orchestrator.impact.interfaces.new_uses import broken_new_uses
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.visibility import is_member, is_public_file, public_holders, public_names
from orchestrator.impact.models import BreakingChange, BreakingType
from orchestrator.index.records import Symbol


def detect_breaks(successors: Successors) -> list[BreakingChange]:
    """A file that cannot be read, before or after, yields nothing, so the caller has to report it."""
    comparison, before = Comparison(successors), successors.before
    sources = [before.codebase.files[path] for path in successors.deleted + successors.edited]
    paths = [file.path for file in sources if file.language and not file.is_test]
    found = list(_module_breaks(comparison, {path for path in paths if not successors.same_module(path)}))
    pairs = ((path, successors.file(path)) for path in paths if before.is_readable(path))
    compared = {path: now for path, now in pairs if now and successors.after.is_readable(now)}
    for path in compared:
        found += _definition_breaks(comparison, before.top_level(path).values())
        found += _definition_breaks(comparison, _members_of_others(successors, path))
    comparison.lost |= {(it.path, it.entity) for it in found if it.type is not BreakingType.SIGNATURE_CHANGE}
    # Re-exported and inherited names come last, as they are skipped when what they lead to has been reported.
    for path, now in compared.items():
        found += export_breaks(comparison, path, now)
        for old in {it.name: it for it in before.codebase.definitions(path) if it.kind == "class"}.values():
            if (new := successors.symbol(old)) and new.kind == "class":
                found += inheritance_breaks(comparison, old, new)
    found += broken_new_uses(successors, found)
    return sorted(found, key=lambda change: (change.path, change.line or 0))


def _members_of_others(successors: Successors, path: str) -> Iterator[Symbol]:
    """Those that the file adds to another file's types. A type that goes is one break."""
    symbols = {symbol.name: symbol for symbol in successors.before.codebase.definitions(path)}
    for symbol in symbols.values():
        holder = successors.before.holder(symbol) if symbol.parent not in symbols else None
        if holder and successors.symbol(holder):
            yield symbol


def _module_breaks(comparison: Comparison, gone: set[str]) -> Iterator[BreakingChange]:
    before, successors = comparison.before, comparison.successors
    modules: dict[str, list[str]] = {}
    for path in sorted(path for path in gone if not enclosing_package(path, gone)):
        key = before.codebase.module_name(path) if compatibility_of(path).packages_are_modules else path
        modules.setdefault(key, []).append(path)
    for path, *others in modules.values():
        inside = [path, *others, *(other for other in gone if enclosing_package(other, gone) == path)]
        name, now = before.codebase.module_name(path), successors.file(path)
        public = is_public_file(before, path)
        if not (public or now):
            public = any(_is_public_loss(successors, symbol) for symbol in before.top_level(path).values())
        description = breaks.moved(name, now) if now else breaks.removed(name)
        for change in comparison.report(description, path, None, public, list(dangling_imports(successors, inside))):
            comparison.lost |= {(each, None) for each in inside}
            yield change


def _definition_breaks(comparison: Comparison, symbols: Iterable[Symbol]) -> Iterator[BreakingChange]:
    before, successors = comparison.before, comparison.successors
    for old in symbols:
        rules = compatibility_of(old.path)
        if rules.is_boilerplate(old):
            continue
        new = successors.symbol(old)
        if not successors.keeps(old) and (new or not rules.is_still_supplied(successors, old)):
            public, uses = _is_public_loss(successors, old), dangling_uses(successors, old, new)
            yield from comparison.report(_loss(old, new), old.path, old.line, public, uses)
        meant, means = before.unaliased(old) or old, successors.after.unaliased(new)
        is_same_alias = meant != old and successors.symbol(meant) == means
        if means and not is_same_alias:
            yield from comparison.compare(meant, means, old)
        if new and old.kind == new.kind and rules.has_members(old):
            own = [it for it in before.members(old).values() if (it.path, it.parent) == (old.path, old.name)]
            yield from _definition_breaks(comparison, own)


def _loss(old: Symbol, new: Symbol | None) -> breaks.BreakDescription:
    if not new:
        return breaks.removed(old.name)
    is_moved = new.short_name == old.short_name
    return breaks.moved(old.name, new.path) if is_moved else breaks.renamed_definition(old, new.short_name)


def _is_public_loss(successors: Successors, old: Symbol) -> bool:
    """Whether one of the public ways to reach it is gone. Private code may move freely behind a re-export."""
    if is_member(successors.before, old):
        holders = map(successors.symbol, public_holders(successors.before, old))
        return any(holder and not successors.has_member(holder, old.short_name) for holder in holders)
    names = [(successors.file(path), name) for path, name in public_names(successors.before, old)]
    return any(path and not successors.after.binds(path, name) for path, name in names)
