"""Renames a definition or a member, and every name that leads to it without an alias on the way."""

from collections import defaultdict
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
from orchestrator.index.resolution.syntax import descendants, field, parts
from orchestrator.languages.typescript.constants import CONSTRUCTOR
from orchestrator.languages.typescript.names import built_ins, steps
from orchestrator.languages.typescript.names.expressions import NAMES
from orchestrator.languages.typescript.names.walker import ScriptRecord
from orchestrator.languages.typescript.refactorings.aliases import keep_export
from orchestrator.languages.typescript.refactorings.evidence import has_namesakes

_PROSE = ("comment", "string_fragment", "jsx_text")
_HOLDERS_OF_KEYS = frozenset(
    {"object", "object_type", "class_body", "interface_body", "jsx_opening_element", "jsx_self_closing_element"}
)
_CALLED_BY_THE_LANGUAGE = frozenset({CONSTRUCTOR, "toString", "toJSON", "valueOf", "then"})


class ScriptRename(Rename):
    @property
    def is_member(self) -> bool:
        return self.family[0].parent is not None

    def covers(self, meaning: Meaning) -> bool:
        """Declarations of one name merge, whatever their sorts. An export under another name keeps that name."""
        if meaning.state == "ambiguous":
            return bool(meaning.candidates) and all(map(self.covers, meaning.candidates))
        is_aliased = any(self.is_member or export.symbol != self.old for export in meaning.through)
        return not is_aliased and any(meaning.location == (symbol.path, symbol.name) for symbol in self.family)


class ScriptRenamingDraft(RenamingDraft):
    language = "typescript"

    def __init__(self, codebase: Codebase, circumstances: Circumstances) -> None:
        super().__init__(codebase, circumstances)
        self._spellings: dict[tuple[str, int], set[str]] = defaultdict(set)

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
        family = super().family(symbol)
        meanings = [each.meaning for each in self.occurrences(symbol.short_name) if _is_named(each) and symbol.parent]
        unions = {
            frozenset(part.location for part in each.candidates) for each in meanings if each.state == "ambiguous"
        }
        for member in family:
            joined = {other for union in unions if Location(member.path, member.name) in union for other in union}
            for path, name in sorted(joined - {Location(each.path, each.name) for each in family}):
                if other := self.codebase.definition(path, name or ""):
                    family += [each for each in RenamingDraft.family(self, other) if each not in family]
        return family

    def check(self, rename: Rename) -> None:
        super().check(rename)
        for symbol in (symbol for symbol in rename.family if symbol.parent):
            is_dictated = rename.old in built_ins.MEMBERS or part_of(self.language, "language").is_hook(rename.old)
            if rename.old in _CALLED_BY_THE_LANGUAGE or (is_dictated and self._extends_library(symbol)):
                raise ChangeError(f"{rename.old} cannot be renamed: {symbol.name} in {symbol.path} must have that name")
            heirs = self.codebase.subclasses(symbol.path, symbol.parent or "")
            for path, holder in [(symbol.path, symbol.parent or ""), *((heir.path, heir.name) for heir in heirs)]:
                if taken := self.codebase.members(path, holder).get(rename.new):
                    raise ChangeError(f"{rename.old} cannot be renamed: {taken.path} already has {taken.name}")

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        meaning, target = occurrence.meaning, rename.family[0]
        if target.parent:
            return _is_named(occurrence) and (meaning.state == "unknown" or any(map(rename.covers, meaning.candidates)))
        # What a plain script defines, the other scripts of its page see as a global.
        is_global = meaning.state == "outside" and chains.is_bare(occurrence.token.chain)
        return is_global and rename.old not in self.record(occurrence.path).entries and not target.public

    def has_namesakes(self, rename: Rename, found: list[Occurrence]) -> bool:
        named = [each for each in found if _is_named(each)]
        return not rename.family[0].parent or has_namesakes(self.resolver.evaluator, rename, named)

    def check_place(self, occurrence: Occurrence, rename: Rename) -> None:
        path, token, meaning = occurrence
        is_offered = token.kind in ("definition", "export") and not rename.family[0].parent
        for exporter in [*(export.path for export in meaning.through), *([path] if is_offered else [])]:
            export = self.resolver.evaluator.meaning(
                exporter, chains.extended(steps.OWN_MODULE, chains.ANY, rename.new)
            )
            if export.state not in ("missing", "unknown"):
                raise ChangeError(f"{rename.old} cannot be renamed: {exporter} already exports {rename.new}")
        node = self._node(occurrence)
        parent = node.parent
        # The file may use a global of that name, such as `fetch`.
        for other in self.record(path).tokens if _is_variable(node, token.kind) else ():
            if other.text == rename.new and chains.is_bare(other.chain):
                place = f"{path}:{other.line}"
                raise ChangeError(f"{rename.old} cannot be renamed: at {place}, {rename.new} means something else")
        super().check_place(occurrence, rename)
        if parent and parent.type.startswith("jsx") and parent.type.endswith("_element") and rename.new[0].islower():
            place = f"{path}:{token.line}"
            raise ChangeError(f"{rename.old} cannot be renamed: at {place}, <{rename.new}> would be an HTML element")

    def is_taken(self, occurrence: Occurrence, rename: Rename) -> bool:
        token, node, record = occurrence.token, self._node(occurrence), self.record(occurrence.path)
        if token.chain[-1][0] == steps.KEY:
            literal = next((each for each in _around(node) if each.type in _HOLDERS_OF_KEYS), node)
            keys = (field(each, "key", "name") or next(iter(parts(each)), each) for each in parts(literal))
            return rename.new in map(record.syntax.name, keys)
        lookups = [token.chain[-1][0]] if token.kind != "definition" else [chains.VALUE, chains.TYPE]
        is_hidden = any(token.context.scope.find(rename.new, lookup) for lookup in lookups)
        return _is_variable(node, token.kind) and (is_hidden or rename.new in record.entries)

    def edit(self, occurrence: Occurrence, rename: Rename) -> None:
        """Only notes the edit, since the key and the value of a shorthand are two tokens."""
        self.check_place(occurrence, rename)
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
        left = [each for each in self.occurrences(rename.old) if _is_named(each) and not rename.covers(each.meaning)]
        left = [each for each in left if not self.may_mean(each, rename)]
        if rename.family[0].parent:
            # Types match by their members, so one may stand in for another without saying so.
            others = [
                each for each in left if each.token.kind == "definition" and "." in (each.meaning.location.symbol or "")
            ]
            unsure = [(each.path, each.line) for each in rename.family if self._extends_library(each)]
            self.report_left(f"A library's type is extended here, and may ask for {rename.old}", unsure)
        else:
            others = [
                each for each in left if each.meaning.state != "definition" and each.token.chain[-1][0] != steps.KEY
            ]
            for symbol in rename.family:
                self.report_uncertain(rename.old, self.codebase.mentions(symbol.path, symbol.name))
        what = f"These are taken to mean something else that is called {rename.old}"
        self.report("NAMESAKE", what, (each.place for each in others))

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
            self.file(path).replace_word(offset, rename.old, spelling.format(old=rename.old, new=rename.new))

    def _node(self, occurrence: Occurrence) -> Node:
        return self.record(occurrence.path).syntax.node_at(occurrence.token.start)

    def _names_export(self, occurrence: Occurrence, rename: Rename) -> bool:
        return self.record(occurrence.path).export_names.get(rename.old) == occurrence.token.start

    def _extends_library(self, member: Symbol) -> bool:
        holder = self.resolver.overrides.holder_of(Location(member.path, member.name))
        ancestors = self.resolver.evaluator.lineage(holder)
        is_own = "private" in member.decorators
        return not is_own and any(each.state == "outside" and each.name != steps.INTERSECTION for each in ancestors)


def _is_named(occurrence: Occurrence) -> bool:
    return occurrence.token.chain[-1][0] != steps.EVERY_EXPORT


def _around(node: Node) -> list[Node]:
    return [node.parent, *_around(node.parent)] if node.parent else []


def _is_variable(node: Node, kind: str) -> bool:
    """Whether it is looked up in, or added to, the scope where it stands."""
    parent = node.parent or node
    is_foreign = parent.type == "import_specifier" and field(parent, "alias") not in (None, node)
    is_passed_on = parent.type == "export_specifier" and (
        field(parent, "alias") == node or field(_around(parent)[1], "source") is not None
    )
    is_member = parent.type == "nested_type_identifier" and field(parent, "name") == node
    return node.type in NAMES and kind != "string" and not (is_foreign or is_passed_on or is_member)
