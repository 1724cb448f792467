"""Refactorings of TypeScript and JavaScript: renaming definitions and members, and moving files."""

from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index.languages import conventions_of
from orchestrator.languages.typescript.refactorings.moves import FileMove
from orchestrator.languages.typescript.refactorings.rename import ScriptRenamingDraft


class TypeScriptDraft(ScriptRenamingDraft):
    def apply(self, refactoring: Refactoring) -> None:
        target = refactoring.target
        if not conventions_of(target.path).is_mechanical(refactoring.kind, target.symbol, target.parameter):
            raise ChangeError(
                f"Cannot {refactoring.kind} {target}: in TypeScript and JavaScript, Volks only renames definitions "
                "and members, and renames or moves files"
            )
        if target.symbol:
            super().apply(refactoring)
        else:
            FileMove(self, target.path, refactoring.to or "").apply(docs=refactoring.docs)


REFACTORINGS = TypeScriptDraft
