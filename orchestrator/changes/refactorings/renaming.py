"""Renames a definition in any language that is built on the shared resolver."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from orchestrator.changes.refactorings.documents import rename_in_documents
from orchestrator.changes.refactorings.draft import Draft, OldName
from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index import Location, Symbol
from orchestrator.index.language import any_global, any_member
from orchestrator.index.languages import conventions_of, part_of
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.record import FileRecord, Token
from orchestrator.index.resolution.surfaces import qualified
from orchestrator.index.resolution.syntax import descendants, is_comment
from orchestrator.index.resolution.typed import TypedResolver

CHANGES_STORED_KEY = "If this is written to JSON or the like, its key changes too"


class ParsedFile(Text):
    def __init__(self, path: str, record: FileRecord) -> None:
        super().__init__(path, record.syntax.saved)
        self.record = record


class Occurrence(NamedTuple):
    path: str
    token: Token
    meaning: Meaning

    @property
    def place(self) -> tuple[str, int]:
        return self.path, self.token.line


class Rename(NamedTuple):
    family: list[Symbol]
    """The target, and then all that must keep the same name."""
    new: str

    @property
    def old(self) -> str:
        return self.family[0].short_name

    @property
    def sort(self) -> str:
        """A field and a method may share a name, and only one of them is meant."""
        return chains.lookup_for(self.family[0].kind)

    def covers(self, meaning: Meaning) -> bool:
        """What is ambiguous is covered if all its candidates are."""
        if meaning.state == "ambiguous":
            return all(map(self.covers, meaning.candidates))
        is_alike = meaning.state == "definition" and chains.lookup_for(meaning.entry.kind) == self.sort
        return is_alike and self.includes(meaning.location)

    def includes(self, location: Location) -> bool:
        return any(location == (symbol.path, symbol.name) for symbol in self.family)

    def spelled(self, spelling: str) -> str:
        return spelling.format(old=self.old, new=self.new)

    def taken_at(self, occurrence: Occurrence) -> str:
        return f"at {occurrence.path}:{occurrence.token.line}, {self.new} means something else"

    def refusal(self, reason: str) -> ChangeError:
        return ChangeError(f"{self.old} cannot be renamed: {reason}")


class RenamingDraft(Draft[ParsedFile]):
    """A pack names its language, and overrides the public methods where it differs."""

    def apply(self, refactoring: Refactoring) -> None:
        rename = self.rename_of(refactoring)
        self.check(rename)
        found = [*self.occurrences(rename.old)]
        meant = [each for each in found if rename.covers(each.meaning)]
        doubtful = [each for each in found if not rename.covers(each.meaning) and self.may_mean(each, rename)]
        places = [each.place for each in doubtful]
        if self.has_namesakes(rename, found):
            edited = meant
            self.report_left(f"These may use {rename.old}, and were left", places)
        else:
            edited = meant + doubtful
            evidence = f"{rename.old} was renamed here because nothing else is called so"
            self.report("EDITED_ON_EVIDENCE", evidence, places)
        self._check_clashes(rename, edited)
        for occurrence in edited:
            self.edit(occurrence, rename)
        if self.old_name is not OldName.GOES:
            self.keep_old_name(rename, meant)
        self.finish(rename)
        for symbol in rename.family:
            if effect := self.unchecked_effect(symbol, rename):
                self.report("UNCHECKED_NAME", effect, [(symbol.path, symbol.line)])
        self.renamed.update((symbol.path, symbol.name, rename.new) for symbol in rename.family)
        if refactoring.docs:
            rename_in_documents(self, rename.family, rename.new)
        self.report_prose(rename.old)

    @cached_property
    def resolver(self) -> TypedResolver:
        resolver = self.codebase.resolver(self.language)
        assert isinstance(resolver, TypedResolver)
        return resolver

    def check(self, rename: Rename) -> None:
        """Raises `ChangeError` for what cannot be renamed at all."""
        for symbol in rename.family:
            if problem := self.file(symbol.path).record.syntax.problem:
                raise ChangeError(f"{symbol.path} {problem}")
            declarations = filter(rename.covers, self.declarations(symbol))
            if any(map(self.resolver.overrides.implements_outside, declarations)):
                raise rename.refusal(f"{symbol.name} in {symbol.path} must have that name")

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        """For a token that is not surely the target's."""
        if occurrence.meaning.state != "unknown":
            return any(map(rename.covers, occurrence.meaning.candidates))
        wanted = any_member(rename.old) if rename.family[0].parent else any_global(rename.old)
        return _may_find(occurrence.token, rename) and wanted in self.resolver.unresolved(occurrence.token.chain)

    def clash(self, occurrence: Occurrence, rename: Rename) -> str | None:
        """Why the new name cannot be written where the old one stands."""
        token = occurrence.token
        if token.kind == "string":
            return None
        is_local = chains.is_bare(token.chain) and token.context.scope.find(rename.new, token.chain[-1][0])
        if is_local or self.respelled(occurrence, rename.new).state in ("definition", "ambiguous", "module"):
            return rename.taken_at(occurrence)
        return None

    def respelled(self, occurrence: Occurrence, name: str) -> Meaning:
        """What the token would mean if it had that name. For a definition, what it would collide with."""
        (path, token, meaning), evaluator = occurrence, self.resolver.evaluator
        lookup, _, arguments = token.chain[-1]
        if token.kind != "definition":
            return evaluator.meaning(path, (*token.chain[:-1], (lookup, name, arguments)))
        holder = self.resolver.overrides.holder_of(meaning.location)
        if holder.state == "definition":
            return evaluator.member(path, holder, (lookup, name, arguments))
        return evaluator.meaning(path, chains.extended(chains.scope(token.context.holder), lookup, name, arguments))

    def keep_old_name(self, rename: Rename, renamed: list[Occurrence]) -> None:
        raise ChangeError(f"Volks cannot keep {rename.old} as an alias in this language; rename it without one")

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        """What the new name may change at run time, with no word from the compiler."""
        conventions, renamed = conventions_of(symbol.path), qualified(symbol.parent or "", rename.new)
        if conventions.is_test(symbol) and not conventions.is_test(symbol._replace(name=renamed)):
            return f"Under the name {rename.new}, this test is not run"
        return None

    def finish(self, rename: Rename) -> None:
        """Changes what else goes with the name, such as a file's."""

    def rename_of(self, refactoring: Refactoring) -> Rename:
        target, new, conventions = refactoring.target, refactoring.to, conventions_of(refactoring.target.path)
        symbol = self.codebase.definition(target.path, target.symbol) if target.symbol else None
        if target.symbol and not symbol:
            raise ChangeError(f"{target.path} does not define {target.symbol}", "ERR-003")
        if not symbol or refactoring.kind != "rename" or target.parameter:
            raise ChangeError(f"Cannot {refactoring.kind} {target}: in this language, Volks only renames definitions")
        if not new or not conventions.is_name(new):
            raise ChangeError(f"{new} is not a valid name in {target.path}")
        if new == symbol.short_name:
            raise ChangeError(f"{new} has that name already")
        return Rename(self.family(symbol), new)

    def family(self, symbol: Symbol) -> list[Symbol]:
        return [symbol, *self.relatives(symbol)]

    def relatives(self, symbol: Symbol) -> list[Symbol]:
        """What it overrides or implements, and what overrides or implements that."""
        return self.codebase.overrides(symbol.path, symbol.name)

    def family_by_uses(self, symbol: Symbol) -> list[Symbol]:
        """With the other definitions that an ambiguous use of one of them means."""
        meanings = [each.meaning for each in self.occurrences(symbol.short_name) if each.meaning.state == "ambiguous"]
        choices = {frozenset(each.location for each in it.candidates if each.state == "definition") for it in meanings}
        family = [symbol]
        for member in family:
            joined = {other for choice in choices if Location(member.path, member.name) in choice for other in choice}
            defined = [self.codebase.definition(path, name or "") for path, name in sorted(joined)]
            for other in (*self.relatives(member), *defined):
                if other and other.short_name == symbol.short_name and other not in family:
                    family.append(other)
        return family

    def declarations(self, symbol: Symbol) -> list[Meaning]:
        return self.resolver.evaluator.definitions(Location(symbol.path, symbol.name))

    def enclosing(self, symbol: Symbol) -> list[Symbol]:
        """The definitions around it, innermost first."""
        holder = self.codebase.definition(symbol.path, symbol.parent) if symbol.parent else None
        return [holder, *self.enclosing(holder)] if holder else []

    def occurrences(self, name: str) -> Iterator[Occurrence]:
        for path in self.codebase.files_holding(name):
            if self.codebase.files[path].language == self.language:
                for token, meaning in self.resolver.occurrences(path, self.file(path).record, name):
                    yield Occurrence(path, token, meaning)

    def has_namesakes(self, rename: Rename, found: list[Occurrence]) -> bool:
        """Whether an unresolved token could be anything else: another definition, or a library's."""
        others = [
            candidate
            for each in found
            for candidate in each.meaning.candidates
            if _may_find(each.token, rename) and candidate.state != "unknown" and not rename.covers(candidate)
        ]
        return bool(others) or part_of(self.language, "language").is_duck_typed(rename.old)

    def edit(self, occurrence: Occurrence, rename: Rename) -> None:
        file, token = self.file(occurrence.path), occurrence.token
        file.replace_word(file.record.syntax.offset(token.start), rename.old, rename.spelled(token.spelling))

    def _check_clashes(self, rename: Rename, edited: list[Occurrence]) -> None:
        """Neither may the target take over a use of the new name, nor another definition one of the target's."""
        for occurrence in self.occurrences(rename.new):
            _, token, meaning = occurrence
            is_use = token.chain[-1][1] == rename.new and token.kind != "string" and meaning.state != "missing"
            if is_use and any(map(rename.covers, self.respelled(occurrence, rename.old).candidates)):
                raise rename.refusal(rename.taken_at(occurrence))
        for occurrence in edited:
            if reason := self.clash(occurrence, rename):
                raise rename.refusal(reason)

    def _load(self, path: str) -> ParsedFile:
        return ParsedFile(path, self.resolver.read(path, self.codebase.read(path)))

    def _encode(self, source: ParsedFile) -> bytes:
        data = source.encoded()
        if not source.record.syntax.problem and (problem := self.resolver.read(source.path, data).syntax.problem):
            raise ChangeError(f"After the change, {source.path} {problem}")
        return data

    def _prose(self, source: ParsedFile) -> list[Span]:
        syntax = source.record.syntax
        nodes = [node for node in descendants(syntax.root) if is_comment(node) or "string" in node.type]
        return [Span(syntax.offset(node.start_byte), syntax.offset(node.end_byte)) for node in nodes]


def _may_find(token: Token, rename: Rename) -> bool:
    """Whether a lookup of this kind can find a definition of the target's sort."""
    lookup = token.chain[-1][0]
    return lookup in (chains.ANY, rename.sort) or (lookup == chains.VALUE and rename.sort != chains.TYPE)
