"""What a rename must also do in Go."""

import re
from posixpath import dirname

from orchestrator.changes.refactorings.renaming import CHANGES_STORED_KEY, Occurrence, Rename, RenamingDraft
from orchestrator.errors import ChangeError
from orchestrator.index import Location, Symbol
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.standard import FOUND_AT_RUN_TIME, PREDECLARED, USED_IF_PRESENT

_SERIALIZERS = ('"encoding/json"', '"encoding/xml"', '"encoding/gob"', "/yaml", "/toml", "/bson")
_TAG_WITH_KEY = re.compile(r'`[^`]*\w:"[\w-]')


class GoDraft(RenamingDraft):
    language = "go"

    def check(self, rename: Rename) -> None:
        super().check(rename)
        target = rename.family[0]
        if not target.parent and ({rename.old, rename.new} & {"init", "main"} or rename.new in PREDECLARED):
            raise ChangeError(f"{rename.old} cannot be renamed to {rename.new}: Go gives that name a meaning")
        if not target.parent and re.search(rf"(?m)^//export {rename.old}\b", self.file(target.path).text):
            raise rename.refusal("C code finds it by that name")
        for symbol in filter(self._may_replace_a_library_method, rename.family):
            tokens = self.resolver.occurrences(symbol.path, self.file(symbol.path).record, rename.old)
            if any(token.context.owner == symbol.name and meaning.state == "outside" for token, meaning in tokens):
                raise rename.refusal(f"{symbol.name} wraps the method of an embedded type")

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        if self._may_replace_a_library_method(symbol):
            return f"If the embedded type of a library has a {rename.old} too, that one is now called instead"
        if symbol.kind == "method" and rename.new in FOUND_AT_RUN_TIME:
            return f"Libraries look for a method called {rename.new}, and will now call this one"
        if symbol.kind == "method" and rename.old in USED_IF_PRESENT:
            return f"The standard library looks for a method called {rename.old}, and will not find this one"
        if symbol.kind == "attribute" and symbol.public:
            has_key = _TAG_WITH_KEY.search(self.file(symbol.path).line(symbol.line))
            if has_key and not rename.new[:1].isupper():
                return f"{rename.new} is not exported, so its tag no longer has an effect"
            if not has_key and any(map(self.codebase.files_holding, _SERIALIZERS)):
                return CHANGES_STORED_KEY
        return super().unchecked_effect(symbol, rename)

    def clash(self, occurrence: Occurrence, rename: Rename) -> str | None:
        is_elsewhere = self._package(occurrence.path) != self._package(rename.family[0].path)
        if is_elsewhere and not rename.new[:1].isupper():
            place = f"{occurrence.path}:{occurrence.token.line}"
            return f"{place} is in another package, where {rename.new} is not exported"
        return super().clash(occurrence, rename)

    def finish(self, rename: Rename) -> None:
        for symbol in rename.family:
            self._rename_in_comment(symbol, rename)
            self._rename_examples(symbol, rename)

    def _rename_in_comment(self, symbol: Symbol, rename: Rename) -> None:
        """A doc comment starts with the name."""
        file, line = self.file(symbol.path), symbol.start_line
        while line > 1 and file.line(line - 1).lstrip().startswith("//"):
            line -= 1
        if found := re.match(rf"\s*//\s*(?:An? |The )?({rename.old})\b", file.line(line)):
            file.replace_word(file.line_start(line) + found.start(1), rename.old, rename.new)

    def _rename_examples(self, symbol: Symbol, rename: Rename) -> None:
        """`go test` refuses an `ExampleCart_Total` once there is no such thing."""
        before = f"{symbol.parent}_" if symbol.parent else ""
        example = re.compile(rf"(?m)^func Example{re.escape(before)}({rename.old})[_(]")
        for path in self.codebase.files_holding(f"func Example{before}{rename.old}"):
            if dirname(path) == dirname(symbol.path) and self.codebase.files[path].is_test:
                file = self.file(path)
                for found in example.finditer(file.text):
                    file.replace_word(found.start(1), rename.old, rename.new)

    def _may_replace_a_library_method(self, symbol: Symbol) -> bool:
        holder = self.resolver.overrides.holder_of(Location(symbol.path, symbol.name))
        if symbol.kind != "method" or not symbol.public or "struct" not in holder.entry.modifiers:
            return False
        return any(each.state == "outside" for each in self.resolver.evaluator.lineage(holder))

    def _package(self, path: str) -> object:
        return dirname(path), self.file(path).record.entries.get(steps.PACKAGE)


REFACTORINGS = GoDraft
