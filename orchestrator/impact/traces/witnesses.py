"""The parts that a test has to run for a target to matter to it.

A trace sees only functions. A constant, a class or a function that is newer than the trace matters through its users.
"""

import re

from orchestrator.impact.models import Target
from orchestrator.impact.traces.current import CurrentTrace
from orchestrator.impact.traces.parts import CONTENT, MODULE, is_function, is_traced
from orchestrator.index import Codebase, Symbol, Use

_MAX_FOLLOWED = 500
_CACHES = re.compile(r"cache(?!d_property)|memoi[sz]e")
_REGISTERS_NOTHING = frozenset({"staticmethod", "classmethod", "property"})


class Witnesses:
    def __init__(self, codebase: Codebase, trace: CurrentTrace, target: Target, *, names_disappear: bool) -> None:
        self.parts: set[tuple[str, str]] = {(target.path, CONTENT)}
        self.inherited: set[tuple[str, str]] = set()
        """The methods that a class which matters has from its bases. Other classes run them too."""
        self.test_files: dict[str, int] = {}
        """Those that use the target outside their functions, each with the line."""
        self.is_complete = is_traced(codebase, target.path)
        """If not, the target may also matter to a test that runs none of the parts."""
        self._codebase, self._trace = codebase, trace
        self._functions: set[tuple[str, str]] = set()
        self._followed: set[tuple[str, str]] = set()
        if not target.symbol:
            self.parts.add((target.path, MODULE))
        self._waiting = [each for each in codebase.definitions(target.path) if target.symbol in (None, each.name)]
        for symbol in self._waiting[:] if names_disappear else ():
            self._add_users(symbol, imports_matter=True)
        while self._waiting and len(self._followed) < _MAX_FOLLOWED:
            self._follow(self._waiting.pop())
        self.is_complete &= bool(self._functions | self.inherited) and not self._waiting
        self._add_what_imports_built()
        self.parts |= self._functions

    def _follow(self, symbol: Symbol) -> None:
        if (symbol.path, symbol.name) in self._followed:
            return
        self._followed.add((symbol.path, symbol.name))
        if is_function(symbol):
            self._functions.add((symbol.path, symbol.name))
            # Only the first test to call it runs a function that keeps its results.
            self.is_complete &= not any(map(_CACHES.search, symbol.decorators))
            if self._trace.knows(symbol.path, symbol.name):
                return
            self.is_complete &= _REGISTERS_NOTHING.issuperset(symbol.decorators)
        if symbol.kind == "class":
            self._add_methods(symbol)
        if symbol.parent:  # A library may read or call a member that no line of the repository names.
            self._wait_for(symbol.path, symbol.parent)
        self._add_users(symbol, imports_matter=False)

    def _add_methods(self, holder: Symbol) -> None:
        for method in filter(is_function, self._codebase.members(holder.path, holder.name).values()):
            if (method.path, method.parent) == (holder.path, holder.name):
                self._waiting.append(method)
            else:
                self.inherited.add((method.path, method.name))
                self.is_complete &= not any(map(_CACHES.search, method.decorators))

    def _add_users(self, symbol: Symbol, *, imports_matter: bool) -> None:
        for use in self._codebase.uses(symbol.path, symbol.name):
            if use.owner:
                self._wait_for(use.path, use.owner)
            elif imports_matter or use.kind not in ("import", "export"):
                self._add_top_level(use)

    def _add_top_level(self, use: Use) -> None:
        if self._codebase.files[use.path].is_test:
            self.test_files.setdefault(use.path, use.line)
        elif use.kind in ("import", "export"):
            self._add_module(use.path)
        else:
            self.is_complete = False

    def _wait_for(self, path: str, name: str) -> None:
        if symbol := self._codebase.definition(path, name):
            self._waiting.append(symbol)
        else:
            self.is_complete = False

    def _add_what_imports_built(self) -> None:
        """What ran during an import ran once, for the sake of whoever uses that module."""
        ran = self._functions | self.inherited | {part for part in self.parts if part[1] == CONTENT}
        for module in {module for part in ran for module in self._trace.imports_running(*part)}:
            self.is_complete = False
            self._add_module(module)

    def _add_module(self, path: str) -> None:
        symbols = self._codebase.definitions(path) if path in self._codebase.files else []
        self.parts.update((path, symbol.name) for symbol in symbols if is_function(symbol))
