"""The `>>>` examples of a docstring or a document, read as a module of their own."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from orchestrator.changes.refactorings.text import Text
from orchestrator.index import Location
from orchestrator.languages.python.names.flow.accesses import Access, accesses_in
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.names.flow.walker import FlowModule
from orchestrator.languages.python.suffixes import is_python
from orchestrator.languages.python.syntax import split_lines

DOCUMENTS = (".rst", ".md", ".txt", ".markdown")

_PROMPT = re.compile(r"""[ \t]*(?:r?\"\"\"|r?\'\'\')?(>>>|\.\.\.) """)
_CLOSING_QUOTES = re.compile(r"""(?:\"\"\"|\'\'\')\s*$""")


class Examples:
    def __init__(self, evaluator: FlowEvaluator, host: Text, name: str) -> None:
        self.host = host
        self._evaluator, self._name = evaluator, name
        self._path = f"{host.path}.examples.py"
        self._margins: dict[int, int] = {}
        lines = [*self._code()]
        if is_python(host.path):  # A docstring's examples see the names of its module.
            stem = PurePosixPath(host.path).stem.replace("__init__", "")
            lines.append(f"from .{stem} import *")
            if name.startswith("_") and evaluator.namespaces.lookup(host.path, name).named:
                lines.append(f"from .{stem} import {name}")
        evaluator.sources.modules[self._path] = FlowModule("\n".join(lines))

    def accesses(self) -> Iterator[Access]:
        for access in accesses_in(self._evaluator, self._path, self._name):
            yield replace(access, path=self.host.path, column=access.column + self._margins[access.line])

    def variables(self, meant: Collection[Location], *, or_unbound: bool) -> Iterator[int]:
        """The offsets in the host of the bare and imported names that lead to one of `meant`."""
        module = self._evaluator.sources.modules[self._path]
        for chain, (_, _, _, line, node, _) in module.references:
            written = node.id if isinstance(node, ast.Name) else node.name if isinstance(node, ast.alias) else None
            if written != self._name or line not in self._margins:
                continue
            named = self._evaluator.follow(self._path, chain).named
            if any(place in meant for place in named) or (
                or_unbound and not named and self._name not in module.surface
            ):
                line, column = module.positions.start(node)
                yield self.host.line_start(line) + self._margins[line] + column

    def _code(self) -> Iterator[str]:
        """One line for each of the host's."""
        is_in_example = False
        for number, line in enumerate(split_lines(self.host.text), 1):
            prompt = _PROMPT.match(line)
            is_in_example = prompt is not None and (is_in_example or prompt[1] == ">>>")
            if prompt and is_in_example:
                self._margins[number] = prompt.end()
                yield _CLOSING_QUOTES.sub("", line[prompt.end() :]) if line.count('"""') == 1 else line[prompt.end() :]
            else:
                yield ""
