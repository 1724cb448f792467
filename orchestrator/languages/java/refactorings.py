"""Renames Java's types, methods and fields."""

import posixpath
import re
from collections import Counter

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.renaming import CHANGES_STORED_KEY, Occurrence, Rename, RenamingDraft
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index import Location, Symbol
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.languages.java.conventions import CONVENTIONS
from orchestrator.languages.java.forwarding import add_forwarding_method, method_named_at
from orchestrator.languages.java.language import CALLED_BY_NAME
from orchestrator.languages.java.names import jdk, steps
from orchestrator.languages.java.names.resolver import JavaResolver

_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")
_SERIALIZERS = ("com.fasterxml.jackson", "com.google.gson", ".persistence.", ".xml.bind.", "org.springframework.web")
_LOMBOK_ANNOTATIONS = ("Data", "Value", "Getter", "Setter", "With", "Builder", "SuperBuilder")


class JavaRename(Rename):
    def covers(self, meaning: Meaning) -> bool:
        """A record's component and its accessor go together."""
        if steps.COMPONENT in meaning.entry.modifiers:
            return self.includes(meaning.location)
        return super().covers(meaning)


class JavaDraft(RenamingDraft):
    language = "java"
    resolver: JavaResolver

    def rename_of(self, refactoring: Refactoring) -> Rename:
        (target, *others), new = super().rename_of(refactoring)
        declarations = self.declarations(target)
        kinds = {each.entry.kind for each in declarations}
        if "method" in kinds:
            target = target._replace(kind="method")
        if len(kinds) > 1 and not any(steps.COMPONENT in each.entry.modifiers for each in declarations):
            lines = [(it.path, it.line) for it in self.codebase.definitions(target.path) if it.name == target.name]
            self.report("MENTION_LEFT", f"Of what is called {target.name}, only the {target.kind} was renamed", lines)
        return JavaRename([target, *others], new)

    def check(self, rename: Rename) -> None:
        target = rename.family[0]
        if rename.old == steps.CONSTRUCTOR:
            raise ChangeError(f"A constructor is named after its class; rename {target.parent} instead")
        holder = self.resolver.overrides.holder_of(Location(target.path, target.name))
        if rename.old in CALLED_BY_NAME or (rename.old == "value" and "annotation" in holder.entry.modifiers):
            raise rename.refusal(f"Java uses {target.name} without naming it")
        super().check(rename)
        if rename.sort == chains.METHOD:
            for symbol in rename.family:
                for heir in self.codebase.subclasses(symbol.path, symbol.parent or ""):
                    self._check_heir(heir, symbol, rename)

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        is_field = symbol.kind == "attribute" and "static" not in symbol.decorators
        if symbol.kind == "attribute" and self._has_generated_accessors(symbol):
            return f"Lombok names methods after {rename.old}. Their names change too, and their uses were left"
        is_property = is_field or (symbol.kind == "method" and _ACCESSOR.match(rename.old))
        if is_property and any(map(self.codebase.files_holding, _SERIALIZERS)):
            return CHANGES_STORED_KEY
        was_found, is_found = (re.search(CONVENTIONS.test_affix, name) for name in (rename.old, rename.new))
        if symbol.kind == "class" and self.codebase.files[symbol.path].is_test and was_found and not is_found:
            return f"By default, Maven runs no tests in a class called {rename.new}"
        if symbol.kind == "method" and re.search(r"\bnative\b", self.file(symbol.path).line(symbol.line)):
            return "Native code implements this method under its old name"
        return super().unchecked_effect(symbol, rename)

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        """What stands before a dot is no method. Javadoc that cannot be resolved is reported as prose."""
        token = occurrence.token
        is_qualifier = token.chain[-1][0] == chains.ANY and token.kind == "reference"
        if token.kind == "string" or (is_qualifier and rename.sort == chains.METHOD):
            return False
        return super().may_mean(occurrence, rename)

    def clash(self, occurrence: Occurrence, rename: Rename) -> str | None:
        return rename.taken_at(occurrence) if self._is_taken(occurrence, rename) else super().clash(occurrence, rename)

    def keep_old_name(self, rename: Rename, renamed: list[Occurrence]) -> None:
        """Methods that override another inherit its forwarding method."""
        seen = Counter[Location]()
        for path, token, meaning in (each for each in renamed if each.token.kind == "definition"):
            file = self.file(path)
            method = method_named_at(file, token.start)
            if not method:
                return super().keep_old_name(rename, renamed)
            # Overloads are declared in the order of the text.
            overloads = [*filter(rename.covers, self.resolver.evaluator.definitions(meaning.location))]
            if not self.resolver.overrides.overridden(overloads[seen[meaning.location]]):
                add_forwarding_method(file, method, rename, warns=self.old_name is OldName.WARNS)
            seen[meaning.location] += 1
        return None

    def finish(self, rename: Rename) -> None:
        for symbol in rename.family:
            folder, name = posixpath.split(symbol.path)
            if name == f"{symbol.name}.java":
                self.moves[symbol.path] = moved = posixpath.join(folder, f"{rename.new}.java")
                if moved in self.codebase.files:
                    raise rename.refusal(f"{moved} exists already")

    def _check_heir(self, heir: Symbol, symbol: Symbol, rename: Rename) -> None:
        """A subclass may have the new name already, or join the method with a library's."""
        holder = self.resolver.evaluator.meaning(heir.path, chains.defined(heir.name))
        if self.resolver.evaluator.own_members(holder, (chains.METHOD, rename.new, ())):
            raise rename.refusal(f"{heir.name} in {heir.path} has a {rename.new} already")
        methods = [each for each in self.declarations(symbol) if "public" in each.entry.modifiers]
        if any(self.resolver.overrides.is_in_library(holder, each) for each in filter(rename.covers, methods)):
            raise rename.refusal(f"{heir.name} in {heir.path} must have that method")

    def _is_taken(self, occurrence: Occurrence, rename: Rename) -> bool:
        """By an import, a local, or what the language or a library supplies."""
        (path, token, meaning), overrides = occurrence, self.resolver.overrides
        is_bare = token.chain[:-1] == chains.scope(token.context.holder)
        if rename.sort == chains.TYPE and (is_bare or token.kind in ("definition", "import")):
            imports = self.resolver.evaluator.surfaces.entries(path, steps.import_key(rename.new))
            if imports or jdk.is_in_java_lang(rename.new):
                return True
        if rename.sort == chains.METHOD and token.kind == "definition":
            renamed = meaning._replace(location=Location(path, rename.new))
            return overrides.is_in_library(overrides.holder_of(meaning.location), renamed)
        local = token.context.scope.find(rename.new, chains.lookup_for(meaning.entry.kind))
        return is_bare and token.kind != "string" and local is not None

    def _has_generated_accessors(self, field: Symbol) -> bool:
        annotations = {name for each in (field, *self.enclosing(field)[:1]) for name in each.decorators}
        return not annotations.isdisjoint(_LOMBOK_ANNOTATIONS) and "import lombok." in self.file(field.path).text


REFACTORINGS = JavaDraft
