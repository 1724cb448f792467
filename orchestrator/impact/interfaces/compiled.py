"""The rules of compatibility that compiled languages share: a declaration's types are its contract."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from orchestrator.impact.interfaces.callers import argument_count, as_use, calls_of, unedited_uses
from orchestrator.impact.interfaces.compatibility import Compatibility
from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.impact.interfaces.signatures import NEW_BESIDE_OLD, ApiFault
from orchestrator.impact.interfaces.spelling import Type, TypeReader, code_of, is_same
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Parameter, Symbol, Use
from orchestrator.text import decode_text

_TYPE_KEYWORDS = ("interface", "enum", "struct")
_UNDEFINED = ("missing", "unknown", "outside")
_IMPORTED_NAME = re.compile(r'(?:(\w+) as )?(\w+|\*)(?=\s*[,;}"])')
_CALLABLE = ("function", "method")


class _Source(FileText):
    """A changed import concerns only the definitions that use its name."""

    def __init__(self, text: str, import_statement: str) -> None:
        super().__init__(text)
        self._statements = re.findall(import_statement, text)

    @cached_property
    def imports(self) -> dict[str, tuple[str, str | None]]:
        lines = (line.strip() for statement in self._statements for line in statement.split("\n"))
        found = ((line, *names) for line in lines for names in _IMPORTED_NAME.findall(line))
        return {name: (line, original or name) for line, original, name in found}

    def top_level_code(self, definitions: Sequence[Symbol]) -> list[str]:
        imports = {line.strip() for statement in self._statements for line in statement.split("\n")}
        return [line for line in super().top_level_code(definitions) if line not in imports]


class CompiledCompatibility(Compatibility):
    uses_without_imports = True
    import_statement: str
    """A pattern without groups."""
    inherits_overloads = False
    """Otherwise a member hides all those of its name in the bases."""
    default_advice = "Give `{}` a default body."
    """How to add a member to an interface without breaking those who implement it."""

    def file_text(self, data: bytes) -> FileText:
        return _Source(decode_text(data), self.import_statement)

    def passes_on(self, surface: Surface, path: str, name: str) -> bool:
        place = surface.codebase.resolve(name, within=path)
        return place is not None and surface.package_of(place.path) == surface.package_of(path)

    def lines_needing(self, surface: Surface, path: str, name: str) -> set[int]:
        """Not those where the name is a local's, or has come to mean another definition."""
        from orchestrator.index.resolution.typed import TypedResolver  # It loads tree-sitter.

        resolver = surface.codebase.resolver(surface.codebase.files[path].language or "")
        assert isinstance(resolver, TypedResolver)
        found = resolver.occurrences(path, resolver.read(path, surface.codebase.read(path)), name)
        return {token.line for token, meaning in found if meaning.state in _UNDEFINED}

    def is_private(self, surface: Surface, member: Symbol) -> bool:
        return not (member.public or any(each.public for each in self.overloads(surface, member)))

    def is_incidental(self, symbol: Symbol) -> bool:
        return False

    def is_boilerplate(self, symbol: Symbol) -> bool:
        return False

    def deciding_definitions(self, surface: Surface, symbol: Symbol) -> list[Symbol]:
        """Whether a new call fits is left to the compiler."""
        return []

    def plain_type(self, written: str) -> str:
        """One spelling for all those that mean the same."""
        return written

    def still_accepts(self, old: Type, new: Type) -> bool:
        """Whether every argument for a parameter of the old type fits one of the new."""
        return is_same(old, new)

    def is_required(self, surface: Surface, member: Symbol) -> bool:
        """Whether whoever implements its type has to write it."""
        return "abstract" in member.decorators

    def is_sealed(self, surface: Surface, interface: Symbol) -> bool:
        """Whether outsiders cannot implement it."""
        return False

    def implementers_lacking(self, surface: Surface, interface: Symbol, required: Sequence[Symbol]) -> Iterator[Use]:
        for heir in surface.codebase.subclasses(interface.path, interface.name):
            is_concrete = heir.kind == "class" and {"interface", "abstract"}.isdisjoint(heir.decorators)
            members = (surface.members(heir).get(member.short_name) for member in required)
            if is_concrete and not all(member and "abstract" not in member.decorators for member in members):
                yield Use(heir.path, heir.line, "inherit", "certain", heir.name)

    def own_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        """By the rules that only this language has, for one declaration and its successor."""
        return iter(())

    def overloads(self, surface: Surface, symbol: Symbol) -> list[Symbol]:
        """The declarations that share its name and its place."""
        holder = surface.holder(symbol)
        beside = surface.own_members(holder) if holder else surface.codebase.definitions(symbol.path)
        same = [it for it in beside if it.short_name == symbol.short_name and (holder or it.name == symbol.name)]
        return same or [symbol]

    def faults(self, successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
        before, after = successors.before, successors.after
        declared = self.overloads(before, old)
        relied_on = [each for each in declared if each.public] or declared
        offered = self.overloads(after, new)
        inherited = self._inherited_overloads(after, new)
        found, lost = [], []
        for was in relied_on:
            fitting = [now for now in offered + inherited if self._takes_same_arguments(successors, was, now)]
            if fitting:
                fewest = min((self._faults_of(successors, was, now) for now in fitting), key=len)
                found += fewest
            else:
                lost.append(was)
        fresh = [now for now in offered if not any(self._takes_same_arguments(successors, it, now) for it in declared)]
        for was in lost:
            found.append(_changed(was, fresh[0]) if len(lost) == len(fresh) == 1 else _removed(was))
        return list(dict.fromkeys(found))

    def broken_uses(self, successors: Successors, old: Symbol, new: Symbol) -> list[Use]:
        """Whether a use minds another type is for the compiler to say."""
        if required := self._new_requirements(successors, old, new):
            return list(self.implementers_lacking(successors.after, new, required))
        miscounted = {(call.path, call.line) for call in self._miscounted_calls(successors, old, new)}
        uses = [use._replace(certainty="possible") for use in unedited_uses(successors, new)]
        calls = [use for use in successors.after.codebase.uses(new.path, new.name) if use.kind == "call"]
        return uses + [use for use in calls if (use.path, use.line) in miscounted]

    def _miscounted_calls(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[Use]:
        after = successors.after
        if new.kind not in _CALLABLE:
            return
        was = [successors.before.signature(each) for each in self.overloads(successors.before, old)]
        now = [after.signature(each) for each in self.overloads(after, new) + self._inherited_overloads(after, new)]
        for each in calls_of(after, new):
            if call := each.call:
                count = argument_count(call, new)
                fitted, fits = (any(it and it.accepts(call, count) for it in side) for side in (was, now))
                if fitted and not fits:
                    yield as_use(each)

    def _inherited_overloads(self, surface: Surface, member: Symbol) -> list[Symbol]:
        holder = surface.holder(member)
        if not holder or self.is_special(member.short_name) or not self.inherits_overloads:
            return []
        members = (each for base in surface.lineage(holder)[1:] for each in surface.own_members(base))
        return [each for each in members if each.short_name == member.short_name]

    def readers(self, successors: Successors, old: Symbol, new: Symbol) -> tuple[TypeReader, TypeReader]:
        before = TypeReader(successors, successors.before, old, self.plain_type)
        return before, TypeReader(successors, successors.after, new, self.plain_type)

    def _takes_same_arguments(self, successors: Successors, old: Symbol, new: Symbol) -> bool:
        if _sort_of(old) != _sort_of(new):
            return False
        was, now = arguments_of(old), arguments_of(new)
        # Whoever implements a method has to match it exactly, and whoever calls one need not.
        is_exact = "abstract" in old.decorators
        if not is_exact and len(now) == len(was) + 1 and now[-1].kind == "var_positional":
            now = now[:-1]
        fits = is_same if is_exact else self.still_accepts
        before, after = self.readers(successors, old, new)
        return len(was) == len(now) and all(
            one.kind == other.kind and fits(before.read(one.annotation), after.read(other.annotation))
            for one, other in zip(was, now, strict=True)
        )

    def _faults_of(self, successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
        found = [*_modifier_faults(old, new), *self.own_faults(successors, old, new)]
        holder = successors.after.holder(new)
        if old.public and not new.public and old.short_name == new.short_name and (not holder or holder.public):
            found.append(ApiFault("it is no longer public", "Keep it public, and deprecate it."))
        before, after = self.readers(successors, old, new)
        is_stated = old.kind in _CALLABLE or (old.returns and new.returns)
        if is_stated and not is_same(before.read(old.returns), after.read(new.returns)):
            what = "return type" if old.kind in _CALLABLE else "type"
            was, now = (f"`{code_of(it.returns)}`" if it.returns else "nothing" for it in (old, new))
            found.append(ApiFault(f"its {what} changes from {was} to {now}", NEW_BESIDE_OLD))
        if required := self._new_requirements(successors, old, new):
            lacking = self.implementers_lacking(successors.after, new, required)
            if not self.is_sealed(successors.before, old) or any(use.certainty == "certain" for use in lacking):
                names = dict.fromkeys(member.short_name for member in required)
                found += [ApiFault(f"`{it}` has to be implemented now", self.default_advice.format(it)) for it in names]
        return found

    def _new_requirements(self, successors: Successors, old: Symbol, new: Symbol) -> list[Symbol]:
        """A member that is only renamed, or whose parameters change, is a break of its own."""
        if new.kind != "class":
            return []
        was, now = self._required(successors.before, old), self._required(successors.after, new)
        known = [(successors.symbol(member) or member).short_name for member in was]
        added = []
        for member in now:
            if member.short_name in known:
                known.remove(member.short_name)
            elif successors.after.holder(member) == new or not _had_base(successors, old, member):
                added.append(member)
        return added

    def _required(self, surface: Surface, holder: Symbol) -> list[Symbol]:
        """What an implementer has to write. A nearer declaration hides a further one with as many parameters."""
        if "interface" not in holder.decorators and "abstract" not in holder.decorators:
            return []
        found: list[Symbol] = []
        hidden: set[tuple[str, int]] = set()
        for each in surface.lineage(holder):
            members = [(member, (member.short_name, len(member.parameters))) for member in surface.own_members(each)]
            found += [member for member, shape in members if self.is_required(surface, member) and shape not in hidden]
            hidden.update(shape for _, shape in members)
        return found


def arguments_of(function: Symbol) -> Sequence[Parameter]:
    return function.parameters[conventions_of(function.path).has_receiver(function) :]


def declaration_of(surface: Surface, symbol: Symbol) -> str:
    """From the line of its name to where its body starts."""
    lines = surface.source(symbol.path).lines[symbol.line - 1 : symbol.end_line]
    return re.split(r"[{;]", code_of("\n".join(lines)))[0]


def _sort_of(symbol: Symbol) -> str:
    return {"method": "function", "attribute": "field"}.get(symbol.kind, symbol.kind).replace("class", "type")


def _shown(symbol: Symbol) -> str:
    types = (code_of(it.annotation or it.name) + "..." * (it.kind == "var_positional") for it in arguments_of(symbol))
    return f"`({', '.join(types)})`"


def _changed(old: Symbol, new: Symbol) -> ApiFault:
    if _sort_of(old) != _sort_of(new):
        return ApiFault(f"the {_sort_of(old)} becomes a {_sort_of(new)}", NEW_BESIDE_OLD)
    return ApiFault(f"its parameters change from {_shown(old)} to {_shown(new)}", NEW_BESIDE_OLD)


def _removed(old: Symbol) -> ApiFault:
    what = f"form that takes {_shown(old)}" if old.kind in _CALLABLE else f"{_sort_of(old)} of that name"
    return ApiFault(f"the {what} is removed", f"Keep the {what}, and deprecate it.")


def _modifier_faults(old: Symbol, new: Symbol) -> Iterator[ApiFault]:
    if ("static" in old.decorators) != ("static" in new.decorators) and old.kind != "class":
        yield ApiFault("it becomes static" if "static" in new.decorators else "it is no longer static", NEW_BESIDE_OLD)
    if old.is_async != new.is_async:
        yield ApiFault("it becomes async" if new.is_async else "it is no longer async", NEW_BESIDE_OLD)
    keywords = set(old.decorators) ^ set(new.decorators)
    if old.kind == "class" and not keywords.isdisjoint(_TYPE_KEYWORDS):
        yield ApiFault("it becomes another kind of type", NEW_BESIDE_OLD)


def _had_base(successors: Successors, old: Symbol, member: Symbol) -> bool:
    """Then the break is reported for that base."""
    return successors.after.holder(member) in map(successors.symbol, successors.before.lineage(old)[1:])
