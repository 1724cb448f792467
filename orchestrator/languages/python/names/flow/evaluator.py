"""Evaluates chains with what the callers pass, and what is stored from outside."""

import ast
from collections.abc import Iterable, Iterator

from orchestrator.index.codebase import Codebase
from orchestrator.index.records import Location, Use
from orchestrator.index.resolution.referents import Referent, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.flow.walker import EMPTY, FlowModule
from orchestrator.languages.python.names.surfaces import Surface
from orchestrator.languages.python.names.symbols import Function, last_name, parameters_of
from orchestrator.languages.python.names.values import NONE, UNKNOWN, Value
from orchestrator.languages.python.suffixes import has_code
from orchestrator.languages.python.syntax import source_text

MAX_FILES = 300
"""Once this many are parsed, nothing more is followed into parameters."""
_MAX_CALLING_FILES = 40
_MAX_DEPTH = 6
_EMPTY = Value("outside", name=f"builtins.{EMPTY}")
_PYTESTS_FIXTURES = frozenset(
    {"request", "monkeypatch", "capsys", "capfd", "caplog", "recwarn", "pytestconfig", "cache"}
)
_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "abstractmethod", "override", "contextmanager"})


class FlowSources:
    """The repository's files, and any code that is to be read as if it were one."""

    def __init__(self, codebase: Codebase) -> None:
        self.root, self.files, self.aliases = codebase.root, codebase.files, codebase.aliases
        self.read = codebase.read
        self.modules: dict[str, FlowModule] = {}

    def module(self, path: str) -> FlowModule:
        if path not in self.modules:
            is_readable = has_code(path) and path in self.files and self.files[path].digest
            try:
                self.modules[path] = FlowModule(source_text(path, self.read(path)) if is_readable else "")
            except RecursionError:
                self.modules[path] = FlowModule("")
        return self.modules[path]

    def surface(self, path: str) -> Surface:
        return self.module(path).surface if path in self.files or path in self.modules else {}

    def prefetch(self, paths: Iterable[str], parts: Iterable[str]) -> None:
        """Nothing here comes from the graph."""


class FlowEvaluator(Evaluator):
    """Where it cannot see every source of a value, the values that it gives include `UNKNOWN`."""

    sources: FlowSources
    max_values = 100

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        super().__init__(FlowSources(codebase))
        self._incoming: dict[tuple[str, str], tuple[Value, ...]] = {}
        self._depth = 0

    def value_of(self, path: str, node: ast.expr) -> tuple[Value, ...]:
        chain = self.sources.module(path).chain_of.get(node)
        return (self.follow(path, chain).values if chain else ()) or (UNKNOWN,)

    def allowed_by(self, path: str, annotation: ast.expr) -> tuple[Value, ...]:
        return self.values_of(path, self.sources.module(path).allowed_by.get(annotation, [])) or (UNKNOWN,)

    def allowed_as_argument(self, path: str, call: ast.Call, argument: ast.AST) -> tuple[Value, ...]:
        """By the annotation of the parameter that it is passed for."""
        for callee in self.value_of(path, call.func):
            is_class = callee.kind == "class"
            for target in self.classes.member(callee, "__init__").values if is_class else [callee]:
                function = self.sources.module(target.path).functions.get(target.name) if target.path else None
                given = _arguments(call, function, int(is_class or target.own)) if function else {}
                for parameter, _, _ in parameters_of(function.args) if function else ():
                    if given.get(parameter.arg) is argument and parameter.annotation:
                        return self.allowed_by(target.path, parameter.annotation)
        return (UNKNOWN,)

    def root(self, path: str, root: str) -> Referent[Value]:
        if root[0] == chains.FIXTURE and root[1:].rpartition(".")[2] in _PYTESTS_FIXTURES:
            found = super().root(path, root)
            return found if found.named else Referent((Value("outside", name="pytest.fixture"),))
        if root[0] != chains.PARAMETER:
            return super().root(path, root)
        return Referent(self._once(path, root, self._passed(path, *root[1:].split(":"))))

    def held_by(self, path: str, variable: str, stored: list[str]) -> tuple[Value, ...]:
        values = super().held_by(path, variable, stored)
        if "." not in variable or self.surfaces.kind(path, variable) == "local":
            return values
        is_container = any(value == _EMPTY or value.element or value.name == "builtins.str" for value in values)
        return union([values, self._once(path, variable, self._stored(path, variable, is_container))])

    def _operate(self, value: Value, step: str) -> tuple[Value, ...]:
        if value == _EMPTY and step != chains.VALUE:
            return () if step in (chains.ELEMENT, chains.SUBSCRIPT) else (_EMPTY,)
        if (value.kind, step) in (("pair", chains.ELEMENT), ("collection", chains.SECOND)):
            return ()  # Unpacking asks in both ways, and the other one answers.
        return super()._operate(value, step)

    def _attribute(self, value: Value, name: str) -> Referent[Value]:
        return Referent((_EMPTY,)) if value == _EMPTY else super()._attribute(value, name)

    def _once(self, path: str, key: str, values: Iterator[Value]) -> tuple[Value, ...]:
        if (path, key) not in self._incoming:
            if self._depth >= _MAX_DEPTH or len(self.sources.modules) > MAX_FILES:
                return (UNKNOWN,)
            self._incoming[path, key] = (UNKNOWN,)  # For a value that depends on itself.
            self._depth += 1
            self._incoming[path, key] = tuple(dict.fromkeys(value for value in values if value != NONE))
            self._depth -= 1
        return self._incoming[path, key]

    def _stored(self, path: str, key: str, is_container: bool) -> Iterator[Value]:
        name = key.rpartition(".")[2]
        users = {path, *(use.path for use in self.codebase.uses(path, key))}
        for user in sorted(users) if len(users) <= _MAX_CALLING_FILES else [path]:
            for receiver, value, fills in self.sources.module(user).stores.get(name, ()):
                if (is_container or not fills) and self._may_hold(
                    self.follow(user, receiver).values, Location(path, key)
                ):
                    yield from self.follow(user, value).values

    def _may_hold(self, receivers: tuple[Value, ...], member: Location) -> bool:
        name = (member.symbol or "").rpartition(".")[2]
        for receiver in receivers:
            if receiver.kind in ("instance", "class"):
                if member in self.classes.definers(self.classes.lineage(receiver.path, receiver.name), name):
                    return True
            elif receiver == UNKNOWN and len(self.codebase.members_named(name)) == 1:
                return True
        return False

    def _passed(self, path: str, key: str, parameter: str) -> Iterator[Value]:
        function = self.sources.module(path).functions[key]
        family = [Location(path, key), *(Location(s.path, s.name) for s in self.codebase.overrides(path, key))]
        uses = [use for member in family for use in self.codebase.uses(member.path, member.symbol or "")]
        if len({use.path for use in uses}) > _MAX_CALLING_FILES:
            yield UNKNOWN
            return
        calls = [(user, call, self._skipped(user, call, family)) for user, call in self._calls(path, function, uses)]
        is_handed_on = any(use.kind in ("reference", "string") for use in uses)
        is_wrapped = any(last_name(each) not in _PLAIN_DECORATORS for each in function.decorator_list)
        is_called = False
        for user, call, skipped in calls:
            if skipped is not None:
                is_called = True
                yield from self._argument(user, call, function, parameter, skipped)
        is_annotated = any(each.arg == parameter and each.annotation for each, _, _ in parameters_of(function.args))
        if not is_annotated and (is_handed_on or is_wrapped or not is_called):
            yield UNKNOWN

    def _calls(self, path: str, function: Function, uses: list[Use]) -> Iterator[tuple[str, ast.Call]]:
        """The calls that may mean the function. The index does not know those of a nested one."""
        lines = {(use.path, use.line) for use in uses if use.kind == "call"}
        own = self.sources.module(path).calls
        lines.update((path, line) for line, calls in own.items() if function.name in map(last_name, calls))
        for user, line in sorted(lines):
            yield from ((user, call) for call in self.sources.module(user).calls.get(line, ()))

    def _skipped(self, path: str, call: ast.Call, family: list[Location]) -> int | None:
        """How many parameters the language fills before the arguments; None if the call means something else."""
        name = (family[0].symbol or "").rpartition(".")[2]
        for callee in self.value_of(path, call.func):
            if callee.kind == "function" and Location(callee.path, callee.name) in family:
                return int(callee.own)
            if callee.kind in ("class", "instance") and name in ("__init__", "__call__"):
                is_implied = (callee.kind == "class") == (name == "__init__")
                if is_implied and not set(family).isdisjoint(self.classes.member(callee, name).named):
                    return 1
            elif callee == UNKNOWN and last_name(call) == name and isinstance(call.func, ast.Attribute):
                owners = {Location(each.path, each.name) for each in self.codebase.members_named(name)}
                if owners and owners <= set(family):
                    return 1
        return None

    def _argument(self, path: str, call: ast.Call, function: Function, name: str, skipped: int) -> tuple[Value, ...]:
        given = _arguments(call, function, skipped)
        if name in given:
            return self.value_of(path, given[name])
        return (UNKNOWN,) if None in given else ()


def _arguments(call: ast.Call, function: Function, skipped: int) -> dict[str | None, ast.expr]:
    """By the names of their parameters. What the call unpacks stands under None."""
    by_position = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][skipped:]
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    for parameter, argument in zip(by_position, call.args, strict=False):
        if isinstance(argument, ast.Starred):
            return given | {None: argument}
        given[parameter] = argument
    return given
