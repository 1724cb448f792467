"""The state of a walk through one file."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import Chain, Scope, extend, fixed

Reference = tuple[Chain, str, str, int, Any, ast.Call | None]
"""What is referred to, the kind of use or import, the owner, the line, the node, and the call if it is called."""

NOTHING = fixed(f"{chains.BUILTIN}None")
LITERAL = extend(fixed(f"{chains.BUILTIN}str"), chains.CALL)
"""Any value of a built-in type."""
DOTTED_NAME = re.compile(r"[^\W\d]\w*+(?:[.:][^\W\d]\w*+)++")
MAX_DOTTED_NAME = 300


class Walker(ABC):
    def __init__(self) -> None:
        self.scope = Scope("module")
        self.owner = ""
        self.references: list[Reference] = []
        self.notes: dict[str, list[str]] = {}
        """The parts of the surface that are not names in the program."""
        self._temporaries = 0

    @abstractmethod
    def walk(self, node: ast.expr) -> Chain:
        """Notes the references in an expression, and returns what it stands for."""

    def refer(self, chain: Chain, kind: str, node: Any) -> None:
        self.references.append((chain, kind, self.owner, node.lineno, node, None))

    def either(self, alternatives: Sequence[Chain]) -> Chain:
        if len(alternatives) == 1:
            return alternatives[0]
        holder = Scope("function", self.scope.name)
        name = self.temporary_name()
        holder.bind(name, 0).values = [*alternatives]
        return (holder, name, "", 0)

    def temporary_name(self) -> str:
        self._temporaries += 1
        return f"<{self._temporaries}>"

    def fixture(self, name: str) -> Chain:
        holder = self.scope if self.scope.kind == "class" else self.scope.enclosing("class")
        return fixed(chains.FIXTURE + (holder.prefix if holder else "") + name)

    @contextmanager
    def inside(self, scope: Scope, owner: str) -> Iterator[None]:
        outside = self.scope, self.owner
        self.scope, self.owner = scope, owner
        yield
        self.scope, self.owner = outside


def text_of(node: ast.AST) -> str:
    """The value of a string literal; empty for anything else."""
    return node.value if type(node) is ast.Constant and type(node.value) is str else ""
