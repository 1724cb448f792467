"""The places in the repository that use an interface, and those that a change leaves broken."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.signatures import ApiFault
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Call, Mention, Symbol, Use


def enclosing_package(path: str, paths: Collection[str]) -> str | None:
    """The own file of the outermost package among `paths` that holds `path`. A package that goes is one break."""
    name = conventions_of(path).package_file
    packages = (str(folder / name) for folder in reversed(PurePosixPath(path).parents))
    return next((package for package in packages if package in paths and package != path), None)


def imports_of(codebase: Codebase, paths: Collection[str]) -> list[Use]:
    edges = [edge for edge in codebase.importers(*paths) if edge.path not in paths]
    return [Use(edge.path, edge.line, "import", edge.certainty, None) for edge in edges]


def calls_of(surface: Surface, symbol: Symbol) -> list[Mention]:
    """With the shape of their arguments, for which the index parses the calling files again."""
    named = [symbol]
    if symbol.kind == "class" and (constructor := surface.constructor(symbol)):
        named.append(constructor)
    mentions = (mention for each in set(named) for mention in surface.codebase.mentions(each.path, each.name))
    return [mention for mention in mentions if mention.call]


def as_use(mention: Mention) -> Use:
    return Use(mention.path, mention.line, mention.kind, mention.certainty, mention.owner)


def argument_count(call: Call, symbol: Symbol) -> int:
    """The positional arguments, not counting a receiver that is passed by hand, as in `Base.save(self)`."""
    conventions = conventions_of(symbol.path)
    needs_receiver = conventions.has_receiver(symbol) or symbol.short_name in conventions.constructors
    return call.positional - (needs_receiver and not call.bound and call.positional > 0)


def dangling_uses(successors: Successors, old: Symbol, successor: Symbol | None) -> list[Use]:
    """The uses of a lost name that are still there after the change, at their new lines."""
    after, found = successors.after.codebase, []
    served = set()
    if successor:
        is_moved = successor.short_name == old.short_name
        uses = after.uses(successor.path, successor.name)
        served = {(use.path, use.line) for use in uses if is_moved or use.certainty == "certain"}
    for use in successors.before.codebase.uses(old.path, old.name):
        if (path := successors.file(use.path)) and use.kind not in ("definition", "override"):
            lines = _lines_now(successors, use, old) if successors.is_edited(use.path) else [use.line]
            found += [use._replace(path=path, line=line) for line in lines if (path, line) not in served]
    # The change may also have brought new imports of it.
    path = None if old.parent else successors.file(old.path)
    return found + ([use for use in after.uses(path, old.name) if use.certainty == "certain"] if path else [])


def dangling_imports(successors: Successors, gone: Collection[str]) -> Iterator[Use]:
    for use in imports_of(successors.before.codebase, gone):
        if path := successors.file(use.path):
            text = successors.before.source(use.path).lines[use.line - 1]
            lines = enumerate(successors.after.source(path).lines, 1)
            is_indirect = compatibility_of(path).uses_without_imports
            working = {found.line for found in successors.after.codebase.imports(path)} if is_indirect else set()
            numbers = (number for number, line in lines if line == text and number not in working)
            yield from (use._replace(path=path, line=number) for number in numbers)


def _lines_now(successors: Successors, use: Use, lost: Symbol) -> list[int]:
    """The lines of the same definition that still spell the name in the same way."""
    path, name = successors.file(use.path) or use.path, lost.short_name
    old, new = successors.before.source(use.path), successors.after.source(path)
    if not any(name in line for line in new.lines):  # Spares parsing the many users that were adapted.
        return []
    rebound = {each for local, origin in old.imports.items() ^ new.imports.items() for each in (local, origin[1])}
    rebound |= successors.after.top_level(path).keys() - successors.before.top_level(use.path).keys()
    chains = _dotted_names(old.lines[use.line - 1], name)
    if lost.parent:
        # In `self.size = size`, only the first is the member.
        chains = chains - {name} or chains
    chains = {chain for chain in chains if chain.partition(".")[0] not in rebound}
    span = range(1, len(new.lines) + 1)
    if owner := successors.before.codebase.definition(use.path, use.owner or ""):
        successor = successors.symbol(owner)
        span = range(successor.start_line, successor.end_line + 1) if successor and successor.path == path else range(0)
    lines = successors.after.lines_needing(path, name)
    return [line for line in lines if line in span and chains & _dotted_names(new.lines[line - 1], name)]


def _dotted_names(line: str, name: str) -> set[str]:
    """The dotted names of a line up to `name`: `self.cart.total` in `self.cart.total.round()`."""
    words = (word.split(".") for word in re.findall(r"[\w.]+", line))
    return {".".join(parts[: parts.index(name) + 1]) for parts in words if name in parts}


def broken_calls(successors: Successors, new: Symbol, faults: Sequence[ApiFault]) -> Iterator[Use]:
    """Calls that no longer bind, or that were left as they were while their meaning shifted."""
    signature = successors.after.signature(new)
    shifts = [fault.shifts_from for fault in faults if fault.shifts_from is not None]
    for mention in calls_of(successors.after, new):
        if not (signature and mention.call):
            continue
        use = as_use(mention)
        count = argument_count(mention.call, new)
        is_shifted = bool(shifts) and count > min(shifts) and _is_unedited(successors, use)
        if is_shifted or not signature.accepts(mention.call, count):
            yield use


def unedited_uses(successors: Successors, new: Symbol) -> list[Use]:
    """For a change that concerns every use, such as a method that becomes a property."""
    uses = successors.after.codebase.uses(new.path, new.name)
    return [use for use in uses if use.kind in ("call", "reference", "inherit") and _is_unedited(successors, use)]


def uses_as_a_class(successors: Successors, new: Symbol) -> list[Use]:
    return [use for use in unedited_uses(successors, new) if use.kind != "call"]


def calls_on_the_class(successors: Successors, new: Symbol) -> list[Use]:
    mentions = calls_of(successors.after, new)
    lines = {(each.path, each.line) for each in mentions if each.call and not each.call.bound}
    return [use for use in unedited_uses(successors, new) if (use.path, use.line) in lines]


def assignments(successors: Successors, new: Symbol) -> list[Use]:
    after = successors.after
    uses = after.codebase.uses(new.path, new.name)
    return [use for use in uses if use.line in after.source(use.path).lines_assigning(new.short_name)]


def _is_unedited(successors: Successors, use: Use) -> bool:
    if use.path not in successors.before.codebase.files:
        return False
    if not successors.is_edited(use.path):
        return True
    return successors.after.source(use.path).lines[use.line - 1] in successors.before.source(use.path).lines
