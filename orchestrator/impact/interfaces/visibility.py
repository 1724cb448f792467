"""Which names code outside the repository may rely on."""

from pathlib import PurePosixPath

from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Location, Symbol


def is_public_file(surface: Surface, path: str) -> bool:
    codebase, file, rules = surface.codebase, PurePosixPath(path), compatibility_of(path)
    if not surface.policy.may_be_public(path):
        return False
    if codebase.files[path].is_test or "tests" in file.parts or file.parts[0] in rules.unshipped_folders:
        return False
    return file.stem not in rules.tool_files and rules.is_public_file(surface, path)


def public_names(surface: Surface, symbol: Symbol) -> list[tuple[str, str]]:
    """The pairs of file and name by which outsiders import a top-level definition."""
    codebase = surface.codebase
    if compatibility_of(symbol.path).is_incidental(symbol):
        return []
    if symbol.public and is_public_file(surface, symbol.path):
        return [(symbol.path, symbol.name)]
    found: list[tuple[str, str]] = []
    # Its own file may export it under another name.
    waiting = {symbol.path} if conventions_of(symbol.path).declares_exports or symbol.parent else set()
    seen = {symbol.path} - waiting
    waiting |= {use.path for use in codebase.uses(symbol.path, symbol.name) if use.kind == "import"}
    waiting |= {edge.path for edge in codebase.importers(symbol.path)}
    while waiting := waiting - seen:
        path = waiting.pop()
        seen.add(path)
        names = [name for name, place in surface.exports(path).items() if place == Location(symbol.path, symbol.name)]
        if is_public_file(surface, path):
            found += [(path, name) for name in names]
        elif names:
            waiting |= {edge.path for edge in codebase.importers(path)}
    return sorted(found)


def public_holders(surface: Surface, member: Symbol) -> list[Symbol]:
    """The public classes that offer a member: its own, or else those that inherit it."""
    holder = surface.holder(member)
    if not holder or surface.is_private(member):
        return []
    if is_public(surface, holder):
        return [holder]
    subclasses = surface.codebase.subclasses(holder.path, holder.name)
    return [
        subclass
        for subclass in subclasses
        if surface.members(subclass).get(member.short_name) == member and is_public(surface, subclass)
    ]


def is_member(surface: Surface, symbol: Symbol) -> bool:
    """Not what an inline module holds, which can be imported and re-exported by itself."""
    holder = surface.holder(symbol)
    return bool(symbol.parent) and not (holder and "mod" in holder.decorators)


def is_public(surface: Surface, symbol: Symbol) -> bool:
    return bool(public_holders(surface, symbol) if is_member(surface, symbol) else public_names(surface, symbol))
