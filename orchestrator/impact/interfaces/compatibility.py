"""What the search for breaking changes asks of a language."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.index.languages import all_languages, conventions_of, part_of, reader_of
from orchestrator.index.records import Symbol
from orchestrator.text import decode_text

if TYPE_CHECKING:
    from orchestrator.impact.interfaces.successors import Successors
    from orchestrator.impact.interfaces.surface import Surface

_LOGGER = re.compile(r"[\w.]*\b(?:getLogger|get_logger)\(")

Lineage = Callable[[str], Collection[str]]
"""Gives, for a name in a type, the plain name of the class that it means, then those of its ancestors."""


class Revision(NamedTuple):
    """One definition before and after a change."""

    old: Symbol
    new: Symbol
    holder: Symbol | None
    """Its class, afterwards."""
    added: Sequence[Symbol]
    """The members that are new, and are not old ones under another name."""
    old_lineage: Lineage
    new_lineage: Lineage


class Compatibility:
    empty_bases: Collection[str] = ()
    """Those that give a class no members."""
    class_level_decorators: Collection[str] = ()
    """Those with which a method can be called on its class."""
    plain_decorators: Collection[str] = ()
    """Any other decorator may change how its function or class is called."""
    tool_files: Collection[str] = ()
    """The names, without a suffix, of files that tools load and nobody imports."""
    unshipped_folders: Collection[str] = ("test", "docs", "doc", "examples", "benchmarks", "scripts")
    """At the top of the repository."""
    uses_without_imports = False
    """A file depends on those whose definitions it uses, although it may not name them."""
    packages_are_modules = False
    """Users name a definition by its package, so it does not matter which of the package's files holds it."""

    def file_text(self, data: bytes) -> FileText:
        return FileText(decode_text(data))

    def passes_on(self, surface: "Surface", path: str, name: str) -> bool:
        """Whether a name that the file does not define can be had from it. What cannot be followed is taken to work."""
        return name in surface.exports(path) or surface.symbol(path, name) is not None

    def lines_needing(self, surface: "Surface", path: str, name: str) -> set[int]:
        """The lines of a file that may still mean a definition of that name, which is gone."""
        return surface.source(path).lines_naming(name)

    def is_public_file(self, surface: "Surface", path: str) -> bool:
        """Whether the language lets outsiders import from it."""
        return not any(name.startswith("_") for name in re.split("[./]", surface.codebase.module_name(path)))

    def is_private(self, surface: "Surface", member: Symbol) -> bool:
        return "private" in member.decorators or conventions_of(member.path).is_private_name(member.short_name)

    def is_incidental(self, symbol: Symbol) -> bool:
        """A definition that is visible from outside without being meant for it."""
        return symbol.kind == "variable" and _LOGGER.match(symbol.value or "") is not None

    def has_members(self, symbol: Symbol) -> bool:
        return symbol.kind == "class"

    def aliased_type(self, surface: "Surface", symbol: Symbol) -> str | None:
        """What a type is only another name for, as written."""
        return None

    def is_special(self, name: str) -> bool:
        """Whether the language gives the name its meaning, so that no other can take its place."""
        return False

    def is_boilerplate(self, symbol: Symbol) -> bool:
        """Whether it can go without a caller failing. Constructors are compared with their class."""
        return bool(symbol.parent) and symbol.short_name in conventions_of(symbol.path).constructors

    def is_still_supplied(self, successors: "Successors", member: Symbol) -> bool:
        """Whether the language, or a base from outside the repository, is known to supply a member that is gone."""
        return False

    def signature(self, surface: "Surface", symbol: Symbol) -> Signature | None:
        """Of a function or class. None when it is unknown, as when the constructor comes from another project."""
        if symbol.kind != "class":
            return Signature(symbol.parameters[conventions_of(symbol.path).has_receiver(symbol) :])
        if constructor := self.constructor(surface, symbol):
            return surface.signature(constructor)
        return None if surface.outside_bases(symbol) else Signature()

    def constructor(self, surface: "Surface", holder: Symbol) -> Symbol | None:
        """The method that constructs it, or the class whose fields do."""
        return next(filter(None, map(surface.own_constructor, surface.lineage(holder))), None)

    def deciding_definitions(self, surface: "Surface", symbol: Symbol) -> list[Symbol]:
        """Those that together say how it may be called. Empty if more than what is written decides that."""
        return [] if symbol.kind == "class" else [symbol]

    def is_abstract(self, member: Symbol) -> bool:
        """Whether a class that lacks it fails only when it is instantiated."""
        return False

    def enforces_abstract_members(self, surface: "Surface", holder: Symbol) -> bool:
        return False

    def is_type_variable(self, symbol: Symbol) -> bool:
        return False

    def is_kind_of(self, name: str, ancestor: str) -> bool:
        """For the plain names of classes, which may be the standard library's."""
        return name == ancestor

    def exported_as_types(self, path: str, source: bytes) -> set[str]:
        """The names that the file exports for type checkers only."""
        return set()

    def type_holds(self, old: str, new: str, old_lineage: Lineage, new_lineage: Lineage) -> bool:
        """Whether a value of the new type can be used wherever one of the old type could."""
        return old.split() == new.split()

    def compiler_faults(self, revision: Revision) -> list[tuple[str, str]]:
        """The breaks that only a compiler would notice, each with a way to avoid it."""
        return []


def compatibility_of(path: str) -> Compatibility:
    """That of the first language for a file that none reads."""
    rules: Compatibility = part_of((reader_of(path) or all_languages()[0]).name, "compatibility")
    return rules
