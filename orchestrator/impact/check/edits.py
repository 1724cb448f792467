"""The definitions that a change touches."""

from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.impact.models import Target
from orchestrator.index.records import Symbol


def edited_targets(successors: Successors) -> list[Target]:
    """What is new or different, in the later snapshot. An edit that belongs to no definition gives its whole file."""
    targets = []
    for path in successors.edited:
        names = _edited_names(successors, path)
        targets += [Target(path=path)] if names is None else [Target(path=path, symbol=name) for name in names]
    return targets + [Target(path=path) for path in successors.added]


def removed_targets(successors: Successors) -> list[Target]:
    """What is gone, in the earlier snapshot."""
    targets = []
    for path in filter(successors.after.is_readable, successors.edited):
        gone = {symbol.name: symbol for symbol in _removed(successors, path)}
        targets += [Target(path=path, symbol=name) for name, symbol in gone.items() if symbol.parent not in gone]
    return targets + [Target(path=path) for path in successors.deleted]


def _removed(successors: Successors, path: str) -> list[Symbol]:
    kept = {symbol.name for symbol in successors.after.codebase.definitions(path)}
    return [symbol for symbol in successors.before.codebase.definitions(path) if symbol.name not in kept]


def _edited_names(successors: Successors, path: str) -> list[str] | None:
    before, after = successors.before, successors.after
    if not (after.codebase.files[path].language and before.is_readable(path) and after.is_readable(path)):
        return None
    old, new = before.source(path), after.source(path)
    rebound = {name for name, _ in old.imports.items() - new.imports.items()}
    is_offered = not rebound.isdisjoint(before.codebase.exports(path).keys() | {"*"})
    old_code = old.top_level_code(before.codebase.definitions(path))
    if is_offered or old_code != new.top_level_code(after.codebase.definitions(path)):
        return None
    lines = {line for name in rebound for line in new.lines_naming(name)}
    texts = _own_texts(before, path)
    names = [
        name
        for name, own in _own_texts(after, path).items()
        if list(own.values()) != list(texts.get(name, {}).values()) or not lines.isdisjoint(own)
    ]
    return names if names or _removed(successors, path) else None


def _own_texts(surface: Surface, path: str) -> dict[str, dict[int, str]]:
    """The non-blank lines of each definition by number. Those of a class leave out its members'."""
    lines, symbols = surface.source(path).lines, surface.codebase.definitions(path)
    texts: dict[str, dict[int, str]] = {}
    for symbol in symbols:
        span = enumerate(lines[symbol.start_line - 1 : symbol.end_line], symbol.start_line)
        texts.setdefault(symbol.name, {}).update((number, line) for number, line in span if line.strip())
    for symbol in symbols:
        for number in range(symbol.start_line, symbol.end_line + 1):
            texts.get(symbol.parent or "", {}).pop(number, None)
    return texts
