"""Refactorings of Python code."""

import keyword
import unicodedata
from collections.abc import Mapping

from orchestrator.changes.refactorings.documents import rename_in_documents
from orchestrator.changes.refactorings.draft import Draft
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.index import Symbol
from orchestrator.languages.python.refactorings.deprecation import mark_definition, mark_module
from orchestrator.languages.python.refactorings.file import PythonFile
from orchestrator.languages.python.refactorings.members import MemberRename
from orchestrator.languages.python.refactorings.modules import rename_module
from orchestrator.languages.python.refactorings.move import move_definition
from orchestrator.languages.python.refactorings.parameters import rename_parameter
from orchestrator.languages.python.refactorings.removal import remove_definition, remove_module
from orchestrator.languages.python.refactorings.rename import rename_global
from orchestrator.languages.python.refactorings.replacement import replace_uses
from orchestrator.languages.python.refactorings.signatures import SignatureEdit
from orchestrator.languages.python.refactorings.style import in_project_style
from orchestrator.languages.python.refactorings.visitors import rename_visitors


class PythonDraft(Draft[PythonFile]):
    language = "python"

    def apply(self, refactoring: Refactoring) -> None:
        target, to = refactoring.target, refactoring.to
        if problem := self.file(target.path).problem:
            raise ChangeError(f"{target.path} {problem}")
        symbol = self.codebase.definition(target.path, target.symbol) if target.symbol else None
        if target.symbol and not symbol:
            raise ChangeError(f"{target.path} does not define {target.symbol}", "ERR-003")
        if refactoring.kind in ("signature", "replace"):
            self._change_calls(refactoring, symbol)
            return
        if target.parameter and (refactoring.kind != "rename" or not symbol):
            raise ChangeError(f"The parameter {target.parameter} can only be renamed")
        if refactoring.kind == "remove":
            self._remove(refactoring, symbol)
        elif not to:
            raise ChangeError(f"Say what to {refactoring.kind} {target.symbol or target.path} to")
        elif not symbol:
            rename_module(self, target.path, to, docs=refactoring.docs)
        elif refactoring.kind == "move":
            move_definition(self, symbol, to, docs=refactoring.docs)
        else:
            self._rename(symbol, target.parameter, to, docs=refactoring.docs)

    def _change_calls(self, refactoring: Refactoring, symbol: Symbol | None) -> None:
        path, _, name = (refactoring.to or "").partition("::")
        if symbol and refactoring.change:
            SignatureEdit(self, symbol, refactoring.target.parameter, refactoring.change).apply()
        elif symbol and (other := self.codebase.definition(path, name)):
            replace_uses(self, symbol, other)
        else:
            raise ChangeError(f"Say how to change the calls of {refactoring.target}")

    def _remove(self, refactoring: Refactoring, symbol: Symbol | None) -> None:
        if symbol and refactoring.deprecate:
            mark_definition(self, symbol, refactoring.to)
        elif symbol:
            remove_definition(self, symbol)
        elif refactoring.deprecate:
            mark_module(self, refactoring.target.path, refactoring.to)
        else:
            remove_module(self, refactoring.target.path)

    def _rename(self, symbol: Symbol, parameter: str | None, new: str, *, docs: bool) -> None:
        # Python reads identifiers in their NFKC form, so any other spelling would not match its own `__all__` entry.
        if not new.isidentifier() or keyword.iskeyword(new) or unicodedata.normalize("NFKC", new) != new:
            raise ChangeError(f"{new} is {'a keyword' if keyword.iskeyword(new) else 'not a valid name'} in Python")
        if new == (parameter or symbol.short_name):
            raise ChangeError(f"{new} has that name already")
        if parameter:
            rename_parameter(self, symbol, parameter, new)
        elif special := [name for name in (symbol.short_name, new) if name.startswith("__") and name.endswith("__")]:
            raise ChangeError(f"{special[0]} is a special name, which Python and its tools look up by themselves")
        else:
            if symbol.kind == "class" and not symbol.parent:
                rename_visitors(self, symbol, new)
            renamed = MemberRename(self, symbol, new).apply() if symbol.parent else rename_global(self, symbol, new)
            self.renamed.update((each.path, each.name, new) for each in renamed)
            if docs:
                rename_in_documents(self, renamed, new)
            self.report_prose(symbol.short_name)

    def restyled(self, edited: Mapping[str, bytes], origins: Mapping[str, str]) -> dict[str, bytes]:
        return in_project_style(self.codebase, edited, origins)

    def _load(self, path: str) -> PythonFile:
        return PythonFile(path, self.codebase.read(path) if path in self.codebase.files else b"")

    def _encode(self, source: PythonFile) -> bytes:
        return source.checked()

    def _prose(self, source: PythonFile) -> list[Span]:
        return source.prose()


REFACTORINGS = PythonDraft
