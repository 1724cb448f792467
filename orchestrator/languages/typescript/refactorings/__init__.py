"""Refactorings of TypeScript and JavaScript: renaming what a file defines at its top level."""

from typing import TYPE_CHECKING

from orchestrator.changes.refactorings.documents import rename_in_documents
from orchestrator.changes.refactorings.draft import Draft
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index.languages import conventions_of

if TYPE_CHECKING:
    from orchestrator.languages.typescript.refactorings.file import ScriptFile


# Its parts are imported on use, so that a refactoring in another language does not load the grammars.
class TypeScriptDraft(Draft["ScriptFile"]):
    language = "typescript"

    def apply(self, refactoring: Refactoring) -> None:
        from orchestrator.languages.typescript.refactorings.rename import Rename

        target, new = refactoring.target, refactoring.to
        symbol = self.codebase.definition(target.path, target.symbol) if target.symbol else None
        if target.symbol and not symbol:
            raise ChangeError(f"{target.path} does not define {target.symbol}", "ERR-003")
        conventions = conventions_of(target.path)
        if not symbol or not conventions.is_mechanical(refactoring.kind, target.symbol, target.parameter):
            raise ChangeError(
                f"Cannot {refactoring.kind} {target}: in TypeScript and JavaScript, Volks only renames top-level "
                "functions, classes, types and variables"
            )
        if symbol.name == "default":
            raise ChangeError(f"The default export of {target.path} has no name to change")
        if not new or not conventions.is_name(new):
            raise ChangeError(f"{new} is not a valid name in TypeScript or JavaScript")
        if new == symbol.name:
            raise ChangeError(f"{new} has that name already")
        family = [symbol, *self.codebase.overrides(symbol.path, symbol.name)]
        for member in family:
            Rename(self, member, new).apply()
        if refactoring.docs:
            rename_in_documents(self, family, new)
        self.report_prose(symbol.name)

    def _load(self, path: str) -> "ScriptFile":
        from orchestrator.languages.typescript.refactorings.file import ScriptFile

        return ScriptFile(path, self.codebase.read(path))

    def _encode(self, source: "ScriptFile") -> bytes:
        return source.checked()

    def _prose(self, source: "ScriptFile") -> list[Span]:
        return source.prose()


REFACTORINGS = TypeScriptDraft
