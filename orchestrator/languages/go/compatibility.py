"""What breaks the users of a Go package."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.impact.interfaces.compiled import CompiledCompatibility
from orchestrator.impact.interfaces.signatures import NEW_BESIDE_OLD, ApiFault
from orchestrator.impact.interfaces.spelling import split_list
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.records import Symbol, Use

_SYNONYMS = {r"\binterface ?\{ ?\}": "any", r"\bbyte\b": "uint8", r"\brune\b": "int32"}
_NAMED = re.compile(r"(?!(?:chan|func|map|interface|struct)\b)\w+ (\S.*)")


class GoCompatibility(CompiledCompatibility):
    packages_are_modules = True
    unshipped_folders = ("examples", "_examples")
    import_statement = r"(?m)^import\s*(?:\([^)]*\)|.*)"
    default_advice = "Put `{}` in a new interface, and check for that with a type assertion."

    def is_public_file(self, surface: Surface, path: str) -> bool:
        is_program = any(re.match(r"package main\b", line) for line in surface.source(path).lines)
        return "internal" not in path.split("/") and not is_program

    def aliased_type(self, surface: Surface, symbol: Symbol) -> str | None:
        return symbol.returns if "alias" in symbol.decorators else None

    def is_special(self, name: str) -> bool:
        return name in ("init", "main")

    def is_boilerplate(self, symbol: Symbol) -> bool:
        return symbol.name in ("init", "_")

    def plain_type(self, written: str) -> str:
        for spelling, plain in _SYNONYMS.items():
            written = re.sub(spelling, plain, written)
        count = 1
        while count:
            written, count = re.subn(r"\(([^()]*)\)", _without_names, written)
        return written

    def is_sealed(self, surface: Surface, interface: Symbol) -> bool:
        return not all(member.public for member in surface.members(interface).values())

    def implementers_lacking(self, surface: Surface, interface: Symbol, required: Sequence[Symbol]) -> Iterator[Use]:
        """No type says that it implements an interface, so it may never be used as one."""
        kept = [name for name, member in surface.members(interface).items() if member not in required]
        if not kept:
            return
        for holder in filter(None, map(surface.holder, surface.codebase.members_named(kept[0]))):
            names = surface.members(holder).keys()
            had_all = "interface" not in holder.decorators and names >= set(kept)
            if had_all and any(member.short_name not in names for member in required):
                yield Use(holder.path, holder.line, "inherit", "possible", holder.name)

    def own_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        if old.kind == new.kind == "method" and _takes_pointer(new) and not _takes_pointer(old):
            yield ApiFault("its receiver becomes a pointer, so values lose the method", "Keep the receiver a value.")
        if "const" in old.decorators and "const" not in new.decorators:
            yield ApiFault("it is no longer a constant", NEW_BESIDE_OLD)
        if "interface" in old.decorators and not self.is_sealed(successors.before, old):
            known = successors.before.outside_bases(old)
            for base in successors.after.outside_bases(new):
                if base not in known and base.isidentifier():
                    yield ApiFault(f"`{base}` has to be implemented now", self.default_advice.format(base))


def _without_names(found: re.Match[str]) -> str:
    """A list of parameters or results. In `a, b int` both have the type. One result needs no brackets."""
    items = split_list(found[1])
    if any(map(_NAMED.fullmatch, items)):
        for position in reversed(range(len(items))):
            named = _NAMED.fullmatch(items[position])
            items[position] = named[1] if named else items[min(position + 1, len(items) - 1)]
    is_result = not found.string[: found.start()].rstrip().endswith("func")
    return items[0] if is_result and len(items) == 1 else f"[{', '.join(items)}]"


def _takes_pointer(method: Symbol) -> bool:
    return (method.parameters[0].annotation or "").startswith("*")


COMPATIBILITY = GoCompatibility()
