"""Renames a definition or a member, and every name that leads to it without an alias on the way."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from tree_sitter import Node

from orchestrator.changes.refactorings.draft import Circumstances
from orchestrator.changes.refactorings.renaming import Occurrence, ParsedFile, Rename, RenamingDraft
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase, Location, Symbol
from orchestrator.index.languages import part_of
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.syntax import descendants
from orchestrator.languages.typescript.constants import CONSTRUCTOR
from orchestrator.languages.typescript.names import built_ins, steps
from orchestrator.languages.typescript.names.walker import ScriptRecord
from orchestrator.languages.typescript.refactorings.aliases import keep_export
from orchestrator.languages.typescript.refactorings.clashes import clash_in_file, export_clash, member_clash
from orchestrator.languages.typescript.refactorings.evidence import has_namesakes
from orchestrator.languages.typescript.refactorings.structural import structural_relatives

_PROSE = ("comment", "string_fragment", "jsx_text")
_CALLED_BY_THE_LANGUAGE = frozenset({CONSTRUCTOR, "toString", "toJSON", "valueOf", "then"})


class ScriptRename(Rename):
    def covers(self, meaning: Meaning) -> bool:
        """Declarations of one name merge, whatever their sorts. An export under another name keeps that name."""
        if meaning.state == "ambiguous":
            return bool(meaning.candidates) and all(map(self.covers, meaning.candidates))
        is_aliased = any(self.family[0].parent or export.symbol != self.old for export in meaning.through)
        return not is_aliased and self.includes(meaning.location)


class ScriptRenamingDraft(RenamingDraft):
    language = "typescript"

    def __init__(self, codebase: Codebase, circumstances: Circumstances) -> None:
        super().__init__(codebase, circumstances)
        self._spellings: dict[tuple[str, int], set[str]] = defaultdict(set)
        self._structural: set[Symbol] = set()

    def record(self, path: str) -> ScriptRecord:
        return cast(ScriptRecord, self.file(path).record)

    def rename_of(self, refactoring: Refactoring) -> Rename:
        if refactoring.target.symbol == "default":
            raise ChangeError(f"The default export of {refactoring.target.path} has no name to change")
        if ".#" not in (refactoring.target.symbol or ""):
            return ScriptRename(*super().rename_of(refactoring))
        family, new = super().rename_of(refactoring.model_copy(update={"to": (refactoring.to or "").lstrip("#")}))
        return ScriptRename(family, f"#{new}")

    def family(self, symbol: Symbol) -> list[Symbol]:
        """Members that one use of a union may mean must keep the same name too."""
        return self.family_by_uses(symbol) if symbol.parent else super().family(symbol)

    def relatives(self, symbol: Symbol) -> list[Symbol]:
        declared = super().relatives(symbol)
        undeclared = [each for each in structural_relatives(self.codebase, symbol) if each not in declared]
        self._structural.update(undeclared)
        return declared + undeclared

    def occurrences(self, name: str) -> Iterator[Occurrence]:
        return (each for each in super().occurrences(name) if each.token.chain[-1][0] != steps.EVERY_EXPORT)

    def check(self, rename: Rename) -> None:
        super().check(rename)
        for symbol in (symbol for symbol in rename.family if symbol.parent):
            is_dictated = rename.old in built_ins.MEMBERS or part_of(self.language, "language").is_hook(rename.old)
            if rename.old in _CALLED_BY_THE_LANGUAGE:
                raise rename.refusal(f"{symbol.name} in {symbol.path} must have that name")
            if is_dictated and self._extends_library(symbol):
                holder = f"{symbol.parent} in {symbol.path}"
                raise rename.refusal(f"{holder} extends a type that may ask for that name")
            if clash := member_clash(self.codebase, symbol, rename.new):
                raise rename.refusal(clash)

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        meaning, target = occurrence.meaning, rename.family[0]
        if target.parent:
            return meaning.state == "unknown" or any(map(rename.covers, meaning.candidates))
        # What a plain script defines, the other scripts of its page see as a global.
        is_global = meaning.state == "outside" and chains.is_bare(occurrence.token.chain)
        return is_global and rename.old not in self.record(occurrence.path).entries and not target.public

    def has_namesakes(self, rename: Rename, found: list[Occurrence]) -> bool:
        return not rename.family[0].parent or has_namesakes(self.resolver.evaluator, rename, found)

    def clash(self, occurrence: Occurrence, rename: Rename) -> str | None:
        among_exports = export_clash(self.resolver.evaluator, occurrence, rename)
        return among_exports or clash_in_file(self.record(occurrence.path), occurrence, rename.new)

    def edit(self, occurrence: Occurrence, rename: Rename) -> None:
        """Only notes the edit, since the key and the value of a shorthand are two tokens."""
        self._spellings[occurrence.path, occurrence.token.start].add(occurrence.token.spelling)
        if self._names_export(occurrence, rename):
            self.providers.add(occurrence.path)

    def keep_old_name(self, rename: Rename, renamed: list[Occurrence]) -> None:
        if rename.family[0].parent:
            raise ChangeError(f"Volks cannot keep the member {rename.old} as an alias; rename it without one")
        self._write(rename)
        for occurrence in renamed:
            if self._names_export(occurrence, rename):
                keep_export(self, occurrence.path, self._node(occurrence), rename)

    def finish(self, rename: Rename) -> None:
        self._write(rename)
        left = [each for each in self.occurrences(rename.old) if not rename.covers(each.meaning)]
        others = [each.place for each in left if not self.may_mean(each, rename) and _is_worth_a_look(each, rename)]
        for symbol in (symbol for symbol in rename.family if not symbol.parent):
            self.report_uncertain(rename.old, self.codebase.mentions(symbol.path, symbol.name))
        heirs = [(each.path, each.line) for each in rename.family if each.parent and self._extends_library(each)]
        self.report("UNCERTAIN_USE", f"A library's type is extended here, and may ask for {rename.old}", heirs)
        alike = [(each.path, each.line) for each in self._structural if each != rename.family[0]]
        self.report("EDITED_ON_EVIDENCE", "These were renamed too, since a class has all an interface's members", alike)
        self.report("NAMESAKE", f"These are taken to mean something else that is called {rename.old}", others)

    def _prose(self, source: ParsedFile) -> list[Span]:
        """All of a component, since its template is only partly understood."""
        syntax = self.record(source.path).syntax
        if syntax.is_component:
            return [Span(0, len(source.text))]
        nodes = (node for node in descendants(syntax.root) if node.type in _PROSE)
        return [Span(syntax.offset(node.start_byte), syntax.offset(node.end_byte)) for node in nodes]

    def _write(self, rename: Rename) -> None:
        for (path, start), spellings in self._spellings.items():
            spelling = next(iter(spellings)) if len(spellings) == 1 else "{new}"
            offset = self.record(path).syntax.offset(start)
            self.file(path).replace_word(offset, rename.old, rename.spelled(spelling))

    def _node(self, occurrence: Occurrence) -> Node:
        return self.record(occurrence.path).syntax.node_at(occurrence.token.start)

    def _names_export(self, occurrence: Occurrence, rename: Rename) -> bool:
        return self.record(occurrence.path).export_names.get(rename.old) == occurrence.token.start

    def _extends_library(self, member: Symbol) -> bool:
        holder = self.resolver.overrides.holder_of(Location(member.path, member.name))
        ancestors = self.resolver.evaluator.lineage(holder)
        is_own = "private" in member.decorators
        return not is_own and any(each.state == "outside" and each.name != steps.INTERSECTION for each in ancestors)


def _is_worth_a_look(other: Occurrence, rename: Rename) -> bool:
    """For a token of the old name that is taken to mean something else."""
    _, token, meaning = other
    if not rename.family[0].parent:
        return meaning.state != "definition" and token.chain[-1][0] != steps.KEY
    # Types match by their members, so one may stand in for another, or for a library's, without saying so.
    is_declared = token.kind == "definition" and "." in (meaning.location.symbol or "")
    return is_declared or (meaning.state == "outside" and not chains.is_bare(token.chain))
