"""Which binding a name refers to, by Python's rules of scope. The index, refactorings and comparisons all ask here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from orchestrator.languages.python.names.chains import BUILTIN, CALL, LOCALS, UNKNOWN
from orchestrator.languages.python.names.surfaces import Kind

Chain = tuple["Scope | None", str, str, int]
"""The scope that its first name is looked up in (None if the root is final), that name, the steps, and the line.

A name may be bound further down, so chains are spelled out only after the whole file has been read.
"""

Start = tuple[str, bool]
"""How a chain that begins with a name is written, and whether the name alone may be a definition."""

ANYTHING: Chain = (None, UNKNOWN, "", 0)
NOTHING: Chain = (None, f"{BUILTIN}None", "", 0)
LITERAL: Chain = (None, f"{BUILTIN}str", f" {CALL}", 0)
"""Any value of a built-in type."""
NEVER = 2**31
"""As the line of a binding: an attribute that is set on `self` is not a name in the class's body."""
_MAX_VALUES = 8
_MAX_INLINED = 6


def fixed(root: str) -> Chain:
    return (None, root, "", 0)


def extend(chain: Chain, step: str) -> Chain:
    scope, name, steps, line = chain
    return (scope, name, f"{steps} {step}", line)


def as_written(chain: Chain) -> str:
    """Such as `sys modules`, with the first name not looked up."""
    _, name, steps, _ = chain
    return name + steps


@dataclass(slots=True, eq=False)
class Binding:
    key: str
    kind: Kind
    line: int
    """From the end of this line on, the name is bound."""
    values: list[Chain]
    imports: list[Chain]
    annotated: bool = False
    """The values come from an annotation, which outweighs whatever is assigned."""
    earlier: "Binding | None" = None
    """The import that this replaced, as in `class Base(Base)`."""
    start: Start | None = None
    """Noted by the `Speller`."""

    def assign(self, value: Chain) -> None:
        if self.annotated:
            return
        if not self.values:
            self.values.append(value)
        elif value not in self.values and len(self.values) <= _MAX_VALUES:
            self.values.append(value if len(self.values) < _MAX_VALUES else ANYTHING)

    def annotate(self, values: list[Chain]) -> None:
        self.values = [*self.values, *values] if self.annotated else [*values]
        self.annotated = True


class Scope:
    def __init__(self, kind: Literal["module", "class", "function"], name: str = "", parent: "Scope | None" = None):
        self.kind = kind
        self.name = name
        self.parent = parent
        self.outer: Scope | None = parent.outer if parent and parent.kind == "class" else parent
        """Where the names are looked up that this one does not bind."""
        self.runs_on_import: bool = kind != "function" and (not parent or parent.runs_on_import)
        self.is_comprehension = False
        self.module: Scope = parent.module if parent else self
        self.prefix = f"{name}{LOCALS}." if kind == "function" else name and f"{name}."
        self.bindings: dict[str, Binding] = {}
        self.declared: dict[str, Scope] = {}
        """Where `global` and `nonlocal` send a name."""
        self.stars: list[str] = []
        self.starts: dict[str, Start] = {}
        """Of the names that a function reads, as the `Speller` has found them."""
        self.narrowed: dict[str, Chain] = {}
        """The variables of which more is known at this point of the walk than their bindings say."""

    def bind(self, name: str, line: int) -> Binding:
        if name in self.narrowed:
            self.forget({name})
        scope = self.declared.get(name, self) if self.declared else self
        if not (binding := scope.bindings.get(name)):
            kind: Kind = "local" if scope.kind == "function" else "variable"
            binding = scope.bindings[name] = Binding(scope.prefix + name, kind, line, [], [])
        elif line < binding.line:
            binding.line = line
        return binding

    def bind_parameter(self, name: str, line: int, values: list[Chain], annotated: bool = False) -> None:
        self.bindings[name] = Binding(self.prefix + name, "local", line, values, [], annotated)

    def forget(self, names: set[str]) -> None:
        self.narrowed = {name: value for name, value in self.narrowed.items() if name not in names}

    def narrow(self, values: dict[str, Chain]) -> dict[str, Chain]:
        """Returns what was known before, for `widen`."""
        before = self.narrowed
        if values:
            self.narrowed = before | values
        return before

    def widen(self, before: dict[str, Chain], values: dict[str, Chain]) -> None:
        """Ends a branch. What was known before it still holds of the variables that it did not assign."""
        now = self.narrowed
        if now is not before:
            self.narrowed = {name: old for name, old in before.items() if now.get(name) is values.get(name, old)}

    def rebind(self, name: str, line: int) -> Binding:
        """For a statement that always runs, and so hides an earlier import of the name."""
        earlier = self.bindings.get(name)
        if not earlier or not earlier.imports:
            return self.bind(name, line)
        del self.bindings[name]
        earlier.key += f"#{line}"
        binding = self.bind(name, line)
        binding.earlier = earlier
        return binding

    def declare_global(self, name: str) -> None:
        self.declared[name] = self.module

    def declare_nonlocal(self, name: str) -> None:
        """If no function around this one has bound the name yet, the nearest does so further down."""
        home = self.outer.home_of(name) if self.outer else self
        if outer := home if home.kind == "function" else self.enclosing("function"):
            self.declared[name] = outer

    def reader_of(self, name: str) -> "Scope":
        """Where a name is looked up that is read at this point. A class's body sees its own only once it is bound."""
        scope = self
        binding = self.bindings.get(name)
        if name not in self.declared and (not binding or binding.line == NEVER):
            while scope.kind == "class" and scope.parent:
                scope = scope.parent
        return scope

    def outwards(self) -> Iterator["Scope"]:
        """Where a name is looked up from here. Classes further out are passed over."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def home_of(self, name: str) -> "Scope":
        """Whose variable the name is. The module also stands for built-in and unknown names."""
        scope = self
        while scope.outer and name not in scope.bindings and name not in scope.declared:
            scope = scope.outer
        return scope.declared.get(name, scope)

    def find(self, name: str, line: int) -> Binding | None:
        scope = self
        while not (binding := scope.bindings.get(name)) and scope.outer and not scope.declared:
            scope = scope.outer
        if scope.declared:
            binding = scope.home_of(name).bindings.get(name)
        while binding and binding.earlier and self.runs_on_import and line <= binding.line:
            binding = binding.earlier
        return binding

    def enclosing(self, kind: str) -> "Scope | None":
        scope = self.parent
        while scope and scope.kind != kind:
            scope = scope.parent
        return scope


class Speller:
    """Writes chains as text, and collects the bindings that they start from."""

    def __init__(self) -> None:
        self.needed: dict[Binding, None] = {}

    def start(self, scope: Scope, name: str, line: int) -> Start:
        if not (binding := scope.find(name, line)):
            start = (name, True) if scope.module.stars else (BUILTIN + name, False)
        elif binding.start:
            start = binding.start
        else:
            start = binding.start = self._spell_binding(binding), binding.kind != "local" or bool(binding.imports)
        if scope.kind == "function":  # Elsewhere, the line matters.
            scope.starts[name] = start
        return start

    def spell(self, chain: Chain) -> str:
        scope, name, steps, line = chain
        return (self.start(scope, name, line)[0] if scope else name) + steps

    def _spell_binding(self, binding: Binding) -> str:
        """A local with one value is replaced by it, so that every `self.save` of a class is the same chain."""
        steps, inlined = "", 0
        while binding.kind == "local" and len(binding.values) == 1 and not binding.imports and inlined < _MAX_INLINED:
            scope, name, before, line = binding.values[0]
            steps, inlined = before + steps, inlined + 1
            if not scope:
                return name + steps
            if not (inner := scope.find(name, line)):
                return self.start(scope, name, line)[0] + steps
            binding = inner
        self.needed[binding] = None
        return binding.key + steps
