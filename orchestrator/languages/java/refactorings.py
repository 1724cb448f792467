"""Renames Java's types, methods and fields."""

import posixpath
import re

from tree_sitter import Node

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.renaming import CHANGES_STORED_KEY, Occurrence, Rename, RenamingDraft
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index import Location, Symbol
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.syntax import Syntax, field, parts
from orchestrator.languages.java.conventions import CONVENTIONS
from orchestrator.languages.java.language import CALLED_BY_NAME
from orchestrator.languages.java.names import jdk, steps
from orchestrator.languages.java.names.resolver import JavaResolver

_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")
_SERIALIZERS = ("com.fasterxml.jackson", "com.google.gson", ".persistence.", ".xml.bind.", "org.springframework.web")
_FORWARDED_KEYWORDS = ("public", "protected", "private", "static", "final")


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
        if any(steps.COMPONENT in each.entry.modifiers for each in declarations):
            target = target._replace(kind="method")
        elif len({each.entry.kind for each in declarations}) > 1:
            target = target._replace(kind="method") if any(it.entry.kind == "method" for it in declarations) else target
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
        for symbol in rename.family if rename.sort == chains.METHOD else ():
            for heir in self.codebase.subclasses(symbol.path, symbol.parent or ""):
                self._check_heir(heir, symbol, rename)

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        is_field = symbol.kind == "attribute" and "static" not in symbol.decorators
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

    def is_taken(self, occurrence: Occurrence, rename: Rename) -> bool:
        token, overrides = occurrence.token, self.resolver.overrides
        is_bare = token.chain[:-1] == chains.scope(token.context.holder)
        if rename.sort == chains.TYPE and (is_bare or token.kind in ("definition", "import")):
            imports = self.resolver.evaluator.surfaces.entries(occurrence.path, steps.import_key(rename.new))
            if imports or jdk.is_in_java_lang(rename.new):
                return True
        if rename.sort == chains.METHOD and token.kind == "definition":
            renamed = occurrence.meaning._replace(location=Location(occurrence.path, rename.new))
            if overrides.is_in_library(overrides.holder_of(occurrence.meaning.location), renamed):
                return True
        is_hidden = is_bare and token.context.scope.find(rename.new, chains.lookup_for(occurrence.meaning.entry.kind))
        return token.kind != "string" and (bool(is_hidden) or super().is_taken(occurrence, rename))

    def keep_old_name(self, rename: Rename, renamed: list[Occurrence]) -> None:
        """Methods that override another inherit its forwarding method."""
        for occurrence in (each for each in renamed if each.token.kind == "definition"):
            file, start = self.file(occurrence.path), occurrence.token.start
            syntax = file.record.syntax
            name = syntax.root.descendant_for_byte_range(start, start)
            if not name or not name.parent or name.parent.type != "method_declaration":
                return super().keep_old_name(rename, renamed)
            method, overloads = name.parent, self.resolver.evaluator.definitions(occurrence.meaning.location)
            tokens = [it.token for it in renamed if it.token.kind == "definition" and it.path == occurrence.path]
            position = [it for it in tokens if it.chain == occurrence.token.chain].index(occurrence.token)
            if not self.resolver.overrides.overridden([it for it in overloads if rename.covers(it)][position]):
                line = file.line(method.start_point[0] + 1)
                text = self._forwarding_method(syntax, method, rename, line[: len(line) - len(line.lstrip())])
                file.insert(syntax.offset(method.end_byte), f"\n\n{text}")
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

    def _forwarding_method(self, syntax: Syntax, method: Node, rename: Rename, margin: str) -> str:
        written = [syntax.of(word) for part in method.children if part.type == "modifiers" for word in part.children]
        words = [word for word in written if word in _FORWARDED_KEYWORDS]
        is_in_interface = method.parent is not None and method.parent.type == "interface_body"
        words += ["default"] * (is_in_interface and not {"static", "private"} & set(words))
        before = [syntax.of(part) for name in ("type_parameters", "type") if (part := field(method, name))]
        after = [
            syntax.of(part) for part in parts(method) if part.type in ("formal_parameters", "dimensions", "throws")
        ]
        declarators = (
            parts(it)[-1] if it.type == "spread_parameter" else it for it in parts(field(method, "parameters"))
        )
        arguments = ", ".join(syntax.of(name) for each in declarators if (name := field(each, "name")))
        statement = f"{'' if before[-1] == 'void' else 'return '}{rename.new}({arguments});"
        lines = [f"{' '.join(words + before)} {rename.old}{' '.join(after)} {{", f"{_indent(margin)}{statement}", "}"]
        if self.old_name is OldName.WARNS:
            lines = [f"/** @deprecated Use {{@link #{rename.new}}} instead. */", "@Deprecated", *lines]
        return "\n".join(margin + line for line in lines)


def _indent(margin: str) -> str:
    return "\t" if "\t" in margin else "  " if len(margin) % 4 else "    "


REFACTORINGS = JavaDraft
