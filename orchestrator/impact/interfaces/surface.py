"""What one snapshot offers to callers: which names are bound, what they mean, and how they are called."""

import re
from functools import cache

from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Location, Symbol

MAX_ALIAS_HOPS = 10


class Surface:
    def __init__(self, codebase: Codebase, policy: BreakPolicy = DEFAULT_POLICY) -> None:
        self.codebase = codebase
        self.policy = policy
        self.source = cache(self._read)
        self.members = cache(self._members)
        self.own_members = cache(self._own_members)
        self.lines_needing = cache(lambda path, name: compatibility_of(path).lines_needing(self, path, name))
        self.top_level = cache(self._top_level)
        self.exports = cache(codebase.exports)

    def _read(self, path: str) -> FileText:
        if not self.codebase.files[path].language:
            return FileText(self.codebase.read_text(path))
        return compatibility_of(path).file_text(self.codebase.read(path))

    def _members(self, holder: Symbol) -> dict[str, Symbol]:
        has_members = compatibility_of(holder.path).has_members(holder)
        return self.codebase.members(holder.path, holder.name) if has_members else {}

    def _own_members(self, holder: Symbol) -> list[Symbol]:
        """Each overload by itself, and nothing that is inherited."""
        home = Location(holder.path, holder.name)
        resolver = self.codebase.resolver(self.codebase.files[holder.path].language or "")
        parts = [home, *(part for part in resolver.ancestors(home) if self.holder_named(*part) == holder)]
        return [each for path, name in parts for each in self.codebase.definitions(path) if each.parent == name]

    def is_readable(self, path: str) -> bool:
        """False if the index may have missed definitions, so that their absence means nothing."""
        return bool(self.codebase.files[path].digest) and path not in self.codebase.unparsed

    def _top_level(self, path: str) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self.codebase.definitions(path) if not symbol.parent}

    def package_of(self, path: str) -> str:
        return conventions_of(path).package_of(path, self.codebase.module_name(path))

    def holder(self, member: Symbol) -> Symbol | None:
        return self.holder_named(member.path, member.parent)

    def holder_named(self, path: str, name: str | None) -> Symbol | None:
        """The type that members of the file name as their parent. Another file may define it."""
        return (self.codebase.definition(path, name) or self._resolve(path, name)) if name else None

    def binds(self, path: str, name: str) -> bool:
        """Whether importing `name` from the file works. What cannot be followed is taken to work."""
        return self.defines(path, name) or compatibility_of(path).passes_on(self, path, name)

    def defines(self, path: str, name: str) -> bool:
        if not self.is_readable(path) or self.codebase.definition(path, name):
            return True
        return self.source(path).serves_lazily(name)

    def symbol(self, path: str, dotted: str) -> Symbol | None:
        """The definition that a name means at the top of a file, through imports and aliases."""
        return self.unaliased(self._resolve(path, dotted))

    def _resolve(self, path: str, dotted: str) -> Symbol | None:
        place = self.codebase.resolve(dotted, within=path)
        return self.codebase.definition(place.path, place.symbol) if place and place.symbol else None

    def unaliased(self, symbol: Symbol | None) -> Symbol | None:
        """Follows `old = new` to a function or class, and a type's alias to the type."""
        found = symbol
        if symbol and (aliased := compatibility_of(symbol.path).aliased_type(self, symbol)):
            meant = self._resolve(symbol.path, aliased) if re.fullmatch(r"[\w.:]+", aliased) else None
            return meant or symbol
        for _ in range(MAX_ALIAS_HOPS):
            if not found or found.kind not in ("variable", "attribute"):
                break
            value = found.value or ""
            if not re.fullmatch(r"[^\W\d][\w.]*", value) or self._is_set_from_a_parameter(found):
                return symbol
            sibling = self.codebase.definition(found.path, f"{found.parent}.{value}") if found.parent else None
            found = sibling or self._resolve(found.path, value)
        return found if found and found.kind not in ("variable", "attribute") else symbol

    def _is_set_from_a_parameter(self, attribute: Symbol) -> bool:
        """In `self._load = load`, the parameter hides any method or function of that name."""
        holder = self.holder(attribute)
        methods = [each for each in self.members(holder).values() if each.path == attribute.path] if holder else []
        around = [each for each in methods if each.start_line <= attribute.line <= each.end_line]
        return any(parameter.name == attribute.value for each in around for parameter in each.parameters)

    def lineage(self, holder: Symbol) -> list[Symbol]:
        return [holder, *self.codebase.ancestors(holder.path, holder.name)]

    def outside_bases(self, holder: Symbol) -> list[str]:
        """The plain names of its ancestors that are not in the repository."""
        written = [(each.path, _dotted(base)) for each in self.lineage(holder) for base in each.bases]
        names = [base.rpartition(".")[2] for path, base in written if "=" not in base and not self.symbol(path, base)]
        return [name for name in names if name not in compatibility_of(holder.path).empty_bases]

    def signature(self, symbol: Symbol) -> Signature | None:
        is_callable = symbol.kind in ("class", "function", "method")
        return compatibility_of(symbol.path).signature(self, symbol) if is_callable else None

    def constructor(self, holder: Symbol) -> Symbol | None:
        return compatibility_of(holder.path).constructor(self, holder)

    def own_constructor(self, holder: Symbol) -> Symbol | None:
        names = (f"{holder.name}.{name}" for name in conventions_of(holder.path).constructors)
        return next((method for name in names if (method := self.codebase.definition(holder.path, name))), None)

    def is_private(self, member: Symbol) -> bool:
        return compatibility_of(member.path).is_private(self, member)


def _dotted(base: str) -> str:
    """Without its type arguments."""
    return re.split(r"[\[(<]", base)[0].lstrip("*").replace("::", ".")
