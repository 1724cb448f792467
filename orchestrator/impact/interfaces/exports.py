"""What a module no longer passes on, although the definition itself is still there."""

from collections.abc import Iterator

from orchestrator.impact.file_kinds import is_package_file
from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import as_use
from orchestrator.impact.interfaces.comparison import Comparison
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.visibility import is_public_file
from orchestrator.impact.models import BreakingChange
from orchestrator.index.languages import conventions_of, package_folder
from orchestrator.index.records import Symbol, Use

_TYPES = frozenset({"interface", "type"})


def export_breaks(comparison: Comparison, path: str, now: str) -> Iterator[BreakingChange]:
    """`now` is where the file `path` is after the change."""
    before, after = comparison.before, comparison.after
    exported, own = before.exports(path), before.top_level(path)
    conventions, rules = conventions_of(path), compatibility_of(path)
    only_types = rules.exported_as_types(now, after.codebase.read(now))
    only_types -= rules.exported_as_types(path, before.codebase.read(path)) if only_types else set()
    for name in sorted((exported.keys() | before.source(path).imports.keys()) - {"*"}):
        old = before.symbol(path, name)
        if not before.binds(path, name) or _is_reported(comparison, path, name, old):
            continue
        public = name in exported and is_public_file(before, path)
        new = after.symbol(now, name)
        loss: breaks.BreakDescription | None = None
        uses: list[Use] = []
        if not after.binds(now, name):
            if name not in own:
                loss, uses = _dropped(comparison, path, now, name), _uses_from_elsewhere(comparison, now, name)
        elif conventions.declares_exports and name in exported and name not in after.exports(now):
            loss, uses = breaks.removed(name, "is no longer exported"), _uses_from_elsewhere(comparison, now, name)
        elif name in only_types and name in exported and new and _TYPES.isdisjoint(new.decorators):
            loss = breaks.removed(name, "is exported as a type only, so it is gone at run time")
            uses = _uses_as_a_value(comparison, now, new)
        elif _is_unlisted(comparison, path, now, name):
            loss = breaks.removed(name, f"is dropped from `{conventions.export_list}`")
        elif name not in own and old and new and new != comparison.successors.symbol(old):
            reported_as = old._replace(path=path, name=name, line=_line(comparison, path, name), public=public)
            yield from comparison.compare(old, new, reported_as)
        if loss:
            yield from comparison.report(loss, path, _line(comparison, path, name), public, uses)


def _uses_from_elsewhere(comparison: Comparison, path: str, name: str) -> list[Use]:
    return [use for use in comparison.after.codebase.uses(path, name) if use.path != path]


def _uses_as_a_value(comparison: Comparison, path: str, symbol: Symbol) -> list[Use]:
    """By those who get the definition through the file `path`."""
    mentions = comparison.after.codebase.mentions(symbol.path, symbol.name)
    as_value = [each for each in mentions if each.kind in ("call", "reference", "inherit") and each.path != path]
    return [as_use(each) for each in as_value if any(step.path == path for step in each.through)]


def _is_reported(comparison: Comparison, path: str, name: str, old: Symbol | None) -> bool:
    if (path, name) in comparison.lost:
        return True
    if old:
        return comparison.is_reported(old)
    codebase = comparison.before.codebase
    origin = codebase.resolve(name, within=path) or comparison.before.exports(path).get(name)
    # A submodule can be imported from its package whether or not the package's own file names it.
    is_submodule = is_package_file(path) and bool(codebase.module_paths(f"{codebase.module_name(path)}.{name}"))
    return is_submodule or (origin is not None and (origin.path, None) in comparison.lost)


def _dropped(comparison: Comparison, path: str, now: str, name: str) -> breaks.BreakDescription:
    origin = comparison.before.source(path).imports.get(name)
    for alias, source in comparison.after.source(now).imports.items():
        if source == origin and alias != name and not alias.startswith("_"):
            return breaks.renamed(name, alias)
    return breaks.removed(name, "is no longer re-exported")


def _is_unlisted(comparison: Comparison, path: str, now: str, name: str) -> bool:
    """Star imports lose it. A name that is served lazily, to deprecate it, is left out on purpose."""
    old, new = comparison.before.source(path), comparison.after.source(now)
    if new.listed_exports is None or name in new.listed_exports or new.serves_lazily(name):
        return False
    if old.listed_exports is not None:
        return name in old.listed_exports
    # A module's first list of exports is only tidying, unless a package passed the name on by a star import.
    packages = {found.path for found in comparison.before.codebase.importers(path) if package_folder(found.path)}
    return any(
        name in comparison.before.exports(package)
        and comparison.successors.same_module(package)
        and package not in comparison.successors.edited
        and not comparison.after.binds(package, name)
        for package in packages
    )


def _line(comparison: Comparison, path: str, name: str) -> int:
    return min(comparison.before.source(path).lines_naming(name), default=1)
