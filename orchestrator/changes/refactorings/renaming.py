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
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning
from orchestrator.index.resolution.record import Record, Token
from orchestrator.index.resolution.resolver import ChainResolver
from orchestrator.index.resolution.surfaces import qualified
from orchestrator.index.resolution.syntax import descendants, is_comment

CHANGES_STORED_KEY = "If this is written to JSON or the like, its key changes too"


class ParsedFile(Text):
    def __init__(self, path: str, record: Record) -> None:
        super().__init__(path, record.syntax.saved)
        self.record = record

    @cached_property
    def bare_names(self) -> set[tuple[str, str]]:
        """The lookup and the name of each token that starts a chain."""
        return {
            token.chain[1][:2] for token in self.record.tokens + self.record.followers if chains.is_bare(token.chain)
        }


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

    def refusal(self, reason: str) -> ChangeError:
        return ChangeError(f"{self.old} cannot be renamed: {reason}")


class RenamingDraft(Draft[ParsedFile]):
    """A pack names its language, and overrides the public methods where it differs."""

    def apply(self, refactoring: Refactoring) -> None:
        rename = self.rename_of(refactoring)
        self.check(rename)
        self._check_uses_of_new_name(rename)
        found = [*self.occurrences(rename.old)]
        meant = [each for each in found if rename.covers(each.meaning)]
        doubtful = [each for each in found if not rename.covers(each.meaning) and self.may_mean(each, rename)]
        is_unique = not self.has_namesakes(rename, found)
        for occurrence in meant + (doubtful if is_unique else []):
            self.edit(occurrence, rename)
        places = [each.place for each in doubtful]
        if is_unique:
            self.report(
                "EDITED_ON_EVIDENCE", f"{rename.old} was renamed here because nothing else is called so", places
            )
        else:
            self.report_left(f"These may use {rename.old}, and were left", places)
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
    def resolver(self) -> ChainResolver:
        resolver = self.codebase.resolver(self.language)
        assert isinstance(resolver, ChainResolver)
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

    def check_place(self, occurrence: Occurrence, rename: Rename) -> None:
        """Raises `ChangeError` if the new name cannot be written there."""
        if self.is_taken(occurrence, rename):
            raise _taken(rename, *occurrence.place)

    def is_taken(self, occurrence: Occurrence, rename: Rename) -> bool:
        """Whether the new name would mean something else there."""
        token, evaluator = occurrence.token, self.resolver.evaluator
        *start, (lookup, _, arguments) = token.chain
        step = (lookup, rename.new, arguments)
        if token.kind == "definition":
            holder = self.resolver.overrides.holder_of(occurrence.meaning.location)
            if holder.state == "definition":
                return evaluator.member(occurrence.path, holder, step).state in ("definition", "ambiguous")
            start = [*chains.scope(token.context.holder)]
        elif chains.is_bare(token.chain):
            # The file may use a library's name that the renamed definition would hide.
            is_used = (lookup, rename.new) in self.file(occurrence.path).bare_names
            if is_used or token.context.scope.find(rename.new, lookup):
                return True
        return evaluator.meaning(occurrence.path, (*start, step)).state in ("definition", "ambiguous", "module")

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
        return [symbol, *self.codebase.overrides(symbol.path, symbol.name)]

    def family_by_uses(self, symbol: Symbol) -> list[Symbol]:
        """With the other definitions that an ambiguous use of one of them means."""
        meanings = [each.meaning for each in self.occurrences(symbol.short_name) if each.meaning.state == "ambiguous"]
        choices = {frozenset(each.location for each in it.candidates if each.state == "definition") for it in meanings}
        family = [symbol]
        for member in family:
            joined = {other for choice in choices if Location(member.path, member.name) in choice for other in choice}
            defined = [self.codebase.definition(path, name or "") for path, name in sorted(joined)]
            for other in (*self.codebase.overrides(member.path, member.name), *defined):
                if other and other.short_name == symbol.short_name and other not in family:
                    family.append(other)
        return family

    def declarations(self, symbol: Symbol) -> list[Meaning]:
        return self.resolver.evaluator.definitions(Location(symbol.path, symbol.name))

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
        self.check_place(occurrence, rename)
        file.replace_word(file.record.syntax.offset(token.start), rename.old, rename.spelled(token.spelling))

    def _check_uses_of_new_name(self, rename: Rename) -> None:
        """Wherever the old name would find the target, the new one will, in place of what it means now."""
        evaluator, overrides = self.resolver.evaluator, self.resolver.overrides
        for path, token, meaning in self.occurrences(rename.new):
            *start, (lookup, name, arguments) = token.chain
            if name != rename.new or token.kind == "string" or meaning.state == "missing":
                continue
            step = (lookup, rename.old, arguments)
            holder = overrides.holder_of(meaning.location) if token.kind == "definition" else UNKNOWN
            is_member = holder.state == "definition"
            instead = evaluator.member(path, holder, step) if is_member else evaluator.meaning(path, (*start, step))
            if any(map(rename.covers, instead.candidates)):
                raise _taken(rename, path, token.line)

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


def _taken(rename: Rename, path: str, line: int) -> ChangeError:
    return rename.refusal(f"at {path}:{line}, {rename.new} means something else")


def _may_find(token: Token, rename: Rename) -> bool:
    """Whether a lookup of this kind can find a definition of the target's sort."""
    lookup = token.chain[-1][0]
    return lookup in (chains.ANY, rename.sort) or (lookup == chains.VALUE and rename.sort != chains.TYPE)
