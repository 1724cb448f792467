"""The breaks between two snapshots. Each is told once, where the definition stood, however many names lead to it."""

from collections.abc import Iterable, Iterator

from orchestrator.impact.interfaces import findings
from orchestrator.impact.interfaces.annotations import standard_class
from orchestrator.impact.interfaces.audience import is_public, is_public_file, public_holders, public_names
from orchestrator.impact.interfaces.callers import enclosing_package, misfits, stranded, unedited_uses, uses_of_files
from orchestrator.impact.interfaces.definitions import call_faults, lost_bases, return_faults, usage_faults
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import CONSTRUCTORS, is_special
from orchestrator.impact.models import BreakingChange, BreakingType, Place
from orchestrator.index.records import Mention, Symbol

_MACHINERY = frozenset(
    {"__all__", "__getattr__", "__slots__", "__post_init__", "__del__", "__path__", "__author__", *dir(object)}
) - {"__lt__", "__le__", "__gt__", "__ge__"}
"""Special names that can go without a caller failing."""


def detect_breaks(successors: Successors) -> list[BreakingChange]:
    """A file that cannot be read after the change yields nothing, so the caller has to report it."""
    return _Detector(successors).run()


class _Detector:
    def __init__(self, successors: Successors) -> None:
        self._successors = successors
        self._before, self._after = successors.before, successors.after
        self._lost: set[tuple[str, str | None]] = set()

    def run(self) -> list[BreakingChange]:
        successors, codebase = self._successors, self._before.codebase
        sources = [codebase.files[path] for path in successors.deleted + successors.edited]
        paths = [file.path for file in sources if file.language and not file.is_test]
        found = list(self._modules({path for path in paths if not successors.same_module(path)}))
        compared = {path: now for path in paths if (now := successors.file(path)) and self._after.is_readable(now)}
        for path in compared:
            found += self._definitions(self._before.top_level(path).values())
        self._lost |= {(it.path, it.entity) for it in found if it.type is not BreakingType.SIGNATURE_CHANGE}
        # Borrowed names come last, as they are skipped when what they lead to has been told.
        for path, now in compared.items():
            found += self._exports(path, now)
            for symbol in codebase.definitions(path):
                if symbol.kind == "class" and (heir := successors.symbol(symbol)) and heir.kind == "class":
                    found += self._inheritance(symbol, heir)
        return sorted(found, key=lambda change: (change.path, change.line or 0))

    def _modules(self, gone: set[str]) -> Iterator[BreakingChange]:
        codebase = self._before.codebase
        for path in sorted(path for path in gone if not enclosing_package(path, gone)):
            inside = [path, *(other for other in gone if enclosing_package(other, gone) == path)]
            public = is_public_file(codebase, path)
            name, now = codebase.module_name(path), self._successors.file(path)
            if not (public or now):
                public = any(self._is_public_loss(symbol) for symbol in self._before.top_level(path).values())
            finding = findings.moved(name, now) if now else findings.removed(name)
            for change in self._loss(finding, path, None, public, uses_of_files(codebase, inside)):
                self._lost |= {(each, None) for each in inside}
                yield change

    def _definitions(self, symbols: Iterable[Symbol]) -> Iterator[BreakingChange]:
        for old in symbols:
            if old.short_name in _MACHINERY:
                continue
            new = self._successors.symbol(old)
            if not self._successors.keeps(old):
                yield from self._vanished(old, new)
            meant = self._before.unaliased(old) or old
            if not new or (meant != old and self._successors.symbol(meant) == new):
                continue
            yield from self._compared(meant, new, old)
            if old.kind == new.kind == "class":
                members = self._before.members(old).values()
                yield from self._definitions(it for it in members if (it.path, it.parent) == (old.path, old.name))

    def _vanished(self, old: Symbol, new: Symbol | None) -> Iterator[BreakingChange]:
        if not new and self._comes_from_outside(old):
            return
        if not new:
            finding = findings.removed(old.name)
        elif new.short_name == old.short_name:
            finding = findings.moved(old.name, new.path)
        else:
            finding = findings.renamed(old.name, new.short_name)
        codebase, public = self._before.codebase, self._is_public_loss(old)
        if public or any(use.certainty == "certain" for use in codebase.uses(old.path, old.name)):
            yield from self._loss(finding, old.path, old.line, public, codebase.mentions(old.path, old.name), new)

    def _comes_from_outside(self, member: Symbol) -> bool:
        """Whether it only overrode a member of a base that is not in the repository, or cannot be read."""
        holder = self._before.holder(member)
        now = self._successors.symbol(holder) if holder else None
        bases = self._after.outside_bases(now) if now else []
        is_standard = any(hasattr(standard_class(base) or object, member.short_name) for base in bases)
        calls_up = f"super().{member.short_name}" in self._before.source(member.path).text_of(member)
        return is_standard or (bool(bases) and calls_up)

    def _is_public_loss(self, old: Symbol) -> bool:
        successors = self._successors
        if old.parent:
            heirs = map(successors.symbol, public_holders(self._before, old))
            return any(heir and not successors.has_member(heir, old.short_name) for heir in heirs)
        names = [(successors.file(path), name) for path, name in public_names(self._before, old)]
        return any(path and not self._after.binds(path, name) for path, name in names)

    def _loss(
        self,
        finding: findings.Finding,
        path: str,
        line: int | None,
        public: bool,
        mentions: list[Mention],
        heir: Symbol | None = None,
    ) -> Iterator[BreakingChange]:
        """A private name is a break only while something certainly uses it."""
        certain = (mention for mention in mentions if mention.certainty == "certain")
        if public or any(stranded(self._successors, certain, heir)):
            sites = stranded(self._successors, mentions, heir)
            yield finding.at(self._before.codebase, path, line, public, sites)

    def _compared(self, old: Symbol, new: Symbol, told_as: Symbol) -> Iterator[BreakingChange]:
        successors = self._successors
        usage = usage_faults(successors, old, new)
        if old.kind == "class" and not usage:
            if self._has_same_constructor(old, new):
                return
            own = self._before.codebase.definition(told_as.path, f"{told_as.name}.{CONSTRUCTORS[0]}")
            told_as = own or told_as._replace(name=f"{told_as.name}.{CONSTRUCTORS[0]}")
        calls, returns = call_faults(successors, old, new), return_faults(successors, old, new)
        if not (usage or calls or returns):
            return
        sites: list[tuple[Place, bool]] = [*misfits(successors, new, calls)] if calls else []
        if usage or returns:
            # Whether a caller minds another return type is for a type checker to say.
            sites += [(site, certain and bool(usage)) for site, certain in unedited_uses(successors, new)]
        public = self._is_public(told_as)
        if public or any(certain for _, certain in sites):
            finding = findings.changed(told_as.name, usage + calls + returns)
            yield finding.at(self._before.codebase, told_as.path, told_as.line, public, (site for site, _ in sites))

    def _is_public(self, symbol: Symbol) -> bool:
        """Also for a member that its class only inherits, or has no text for."""
        holder = self._before.holder(symbol)
        is_named_so = not symbol.short_name.startswith("_") or is_special(symbol.short_name)
        return is_public(self._before, symbol) or bool(holder and is_named_so and is_public(self._before, holder))

    def _has_same_constructor(self, old: Symbol, new: Symbol) -> bool:
        """Whether it inherits its constructor as before, so that a change is told at the base."""
        was = self._before.constructor(old)
        is_inherited = was and was != old and (was.path, was.parent) != (old.path, old.name)
        return bool(was and is_inherited and self._successors.symbol(was) == self._after.constructor(new))

    def _is_told(self, symbol: Symbol) -> bool:
        return any((symbol.path, name) in self._lost for name in (symbol.name, symbol.parent, None))

    def _inheritance(self, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
        successors, found = self._successors, list[BreakingChange]()
        for name, member in self._before.members(old).items():
            if (member.path, member.parent) == (old.path, old.name) or name in _MACHINERY or self._is_told(member):
                continue
            told_as = old._replace(name=f"{old.name}.{name}", kind=member.kind)
            heir, now = successors.symbol(member), self._after.unaliased(self._after.members(new).get(name))
            if now and now != heir:
                found += self._compared(self._before.unaliased(member) or member, now, told_as)
            elif not successors.has_member(new, name) and self._is_disinherited(member, heir):
                finding = findings.removed(told_as.name, f"is no longer inherited from `{member.parent}`")
                mentions = self._before.codebase.mentions(member.path, member.name)
                found += self._loss(finding, old.path, old.line, self._is_public(told_as), mentions, heir)
        yield from found
        bases = self._before.lineage(old)[1:]
        explained = any(it.type is BreakingType.REMOVED for it in found) or any(map(self._is_gone, bases))
        if not explained and (faults := lost_bases(successors, old, new)) and is_public(self._before, old):
            yield findings.changed(old.name, faults).at(self._before.codebase, old.path, old.line, True, ())

    def _is_disinherited(self, member: Symbol, heir: Symbol | None) -> bool:
        """Whether the class lost the member by a change of bases, and not by what happened to the member itself."""
        holder, path = self._before.holder(member), self._successors.file(member.path)
        if path and not self._after.is_readable(path):
            return False
        return heir.short_name == member.short_name if heir else not (holder and self._successors.symbol(holder))

    def _is_gone(self, symbol: Symbol) -> bool:
        return self._successors.symbol(symbol) is None

    def _exports(self, path: str, now: str) -> Iterator[BreakingChange]:
        before, after = self._before, self._after
        exported, own = before.exports(path), before.top_level(path)
        is_public_here = is_public_file(before.codebase, path)
        listed, still_listed = before.source(path).listed_exports or set(), after.source(now).listed_exports
        for name in sorted((exported.keys() | before.source(path).imports.keys()) - {"*"}):
            old = before.symbol(path, name)
            if not before.binds(path, name) or (old and self._is_told(old)) or (path, name) in self._lost:
                continue
            public = is_public_here and name in exported
            if not after.binds(now, name):
                if name not in own and not self._is_module_told(path, name, old):
                    yield from self._dropped_export(path, now, name, public)
            elif public and name in listed and still_listed is not None and name not in still_listed:
                if not after.source(now).serves_lazily(name):
                    finding = findings.removed(name, "is dropped from `__all__`")
                    yield finding.at(before.codebase, path, old.line if old and name in own else None, public, ())
            elif name not in own and old and (new := after.symbol(now, name)) and new != self._successors.symbol(old):
                yield from self._compared(old, new, old._replace(path=path, name=name, line=1, public=public))

    def _is_module_told(self, path: str, name: str, old: Symbol | None) -> bool:
        """A submodule can be imported from its package whether or not `__init__.py` names it."""
        codebase = self._before.codebase
        origin = codebase.resolve(name, within=path)
        is_submodule = not old and codebase.module_paths(f"{codebase.module_name(path)}.{name}")
        return bool(is_submodule) or (origin is not None and (origin.path, None) in self._lost)

    def _dropped_export(self, path: str, now: str, name: str, public: bool) -> Iterator[BreakingChange]:
        before, after = self._before, self._after
        importers = {edge.path for edge in before.codebase.importers(path)}
        if not public and not any(name.encode() in before.codebase.read(other) for other in importers):
            return
        origin = before.source(path).imports.get(name)
        aliases = [alias for alias, source in after.source(now).imports.items() if source == origin and alias != name]
        is_renamed = aliases and not aliases[0].startswith("_")
        finding = (
            findings.renamed(name, aliases[0]) if is_renamed else findings.removed(name, "is no longer re-exported")
        )
        mentions = [mention for mention in before.codebase.mentions(path, name) if mention.path != path]
        line = min(before.source(path).lines_naming(name), default=1)
        old = before.symbol(path, name)
        yield from self._loss(finding, path, line, public, mentions, self._successors.symbol(old) if old else None)
