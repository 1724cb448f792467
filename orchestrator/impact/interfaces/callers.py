"""The places in the repository that use an interface, and those that a change leaves broken."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from orchestrator.impact.interfaces.findings import place
from orchestrator.impact.interfaces.signatures import Fault
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import CONSTRUCTORS, Surface, has_receiver
from orchestrator.impact.models import Place
from orchestrator.index import Codebase
from orchestrator.index.records import Call, Mention, Symbol

MAX_CHAIN_CHARACTERS = 200


def enclosing_package(path: str, paths: Collection[str]) -> str | None:
    """The outermost `__init__.py` of `paths` whose package holds `path`. A package that goes is one break, not many."""
    packages = (str(folder / "__init__.py") for folder in reversed(PurePosixPath(path).parents))
    return next((package for package in packages if package in paths and package != path), None)


def uses_of_files(codebase: Codebase, paths: Collection[str]) -> list[Mention]:
    return [mention for path in paths for mention in codebase.mentions(path) if mention.path not in paths]


def calls_of(surface: Surface, symbol: Symbol) -> list[Mention]:
    named = [symbol]
    if symbol.kind == "class" and (constructor := surface.constructor(symbol)):
        named.append(constructor)
    mentions = (mention for each in set(named) for mention in surface.codebase.mentions(each.path, each.name))
    return [mention for mention in mentions if mention.call]


def argument_count(call: Call, symbol: Symbol) -> int:
    """The positional arguments, not counting a receiver that is passed by hand, as in `Base.save(self)`."""
    needs_receiver = has_receiver(symbol) or symbol.short_name in CONSTRUCTORS
    return call.positional - (needs_receiver and not call.bound and call.positional > 0)


def stranded(successors: Successors, mentions: Iterable[Mention], heir: Symbol | None = None) -> Iterator[Place]:
    """Where `mentions` of a lost name still stand after the change, unless they now reach its `heir`."""
    before, after = successors.before, successors.after
    served = {(use.path, use.line, use.text) for use in after.codebase.mentions(heir.path, heir.name)} if heir else ()
    for mention in mentions:
        path = successors.file(mention.path)
        if not path or mention.kind in ("definition", "override"):
            continue
        is_untouched = before.codebase.files[mention.path].digest == after.codebase.files[path].digest
        for line in [mention.line] if is_untouched else _lines_now(successors, mention, path):
            if (path, line, mention.text) not in served:
                yield Place(path=path, line=line, symbol=mention.owner)


def _lines_now(successors: Successors, mention: Mention, path: str) -> list[int]:
    """The lines of the same definition that still spell the name in the same way."""
    old, new = successors.before.source(mention.path), successors.after.source(path)
    lead = old.lines[mention.line - 1][: mention.column][-MAX_CHAIN_CHARACTERS:]
    chain = re.split(r"[^\w.]", lead)[-1] + mention.text
    head = chain.partition(".")[0]
    rebound = {name for local, origin in old.imports.items() - new.imports.items() for name in (local, origin[1])}
    is_replaced = head in new.imports and head not in old.imports
    is_redefined = head in successors.after.top_level(path) and head not in successors.before.top_level(mention.path)
    if head in rebound or is_replaced or is_redefined:
        return []
    span = range(1, len(new.lines) + 1)
    if owner := successors.before.codebase.definition(mention.path, mention.owner or ""):
        heir = successors.symbol(owner)
        span = range(heir.start_line, heir.end_line + 1) if heir and heir.path == path else range(0)
    spelled = re.compile(rf"(?<![\w.]){re.escape(chain)}\b" if head else rf"{re.escape(chain)}\b")
    return [line for line in new.lines_naming(mention.text) if line in span and spelled.search(new.lines[line - 1])]


def misfits(successors: Successors, new: Symbol, faults: Sequence[Fault]) -> Iterator[tuple[Place, bool]]:
    """Calls that no longer bind, or that were left as they were while their meaning shifted; and if each is certain."""
    signature = successors.after.signature(new)
    shifts = [fault.shifts_from for fault in faults if fault.shifts_from is not None]
    for mention in calls_of(successors.after, new):
        if not (signature and mention.call):
            continue
        count = argument_count(mention.call, new)
        is_shifted = bool(shifts) and count > min(shifts) and _is_unedited(successors, mention)
        if is_shifted or not signature.accepts(mention.call, count):
            yield place(mention), mention.certainty == "certain"


def unedited_uses(successors: Successors, new: Symbol) -> Iterator[tuple[Place, bool]]:
    """For a change that concerns every use, such as a method that becomes a property; and if each is certain."""
    for mention in successors.after.codebase.mentions(new.path, new.name):
        if mention.kind in ("call", "reference", "inherit") and _is_unedited(successors, mention):
            yield place(mention), mention.certainty == "certain"


def _is_unedited(successors: Successors, mention: Mention) -> bool:
    old = successors.before.codebase.files.get(mention.path)
    if not old or old.digest == successors.after.codebase.files[mention.path].digest:
        return old is not None
    line = successors.after.source(mention.path).lines[mention.line - 1]
    return line in successors.before.source(mention.path).lines
