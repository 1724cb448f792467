"""What a rename must also do in Go."""

import re
from posixpath import dirname

from orchestrator.changes.refactorings.renaming import Occurrence, Rename, RenamingDraft
from orchestrator.errors import ChangeError
from orchestrator.index import Symbol
from orchestrator.languages.go.standard import PREDECLARED


class GoDraft(RenamingDraft):
    language = "go"

    def check(self, rename: Rename) -> None:
        super().check(rename)
        target = rename.family[0]
        if not target.parent and (target.name in ("init", "main") or rename.new in PREDECLARED):
            raise ChangeError(f"{rename.old} cannot be renamed to {rename.new}: Go gives that name a meaning")

    def check_place(self, occurrence: Occurrence, rename: Rename) -> None:
        super().check_place(occurrence, rename)
        is_elsewhere = self._package(occurrence.path) != self._package(rename.family[0].path)
        if is_elsewhere and not rename.new[:1].isupper():
            place = f"{occurrence.path}:{occurrence.token.line}"
            raise rename.refusal(f"{place} is in another package, where {rename.new} is not exported")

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

    def _package(self, path: str) -> object:
        return dirname(path), self.file(path).record.entries.get("package")


REFACTORINGS = GoDraft
