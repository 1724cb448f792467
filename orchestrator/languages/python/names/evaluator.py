"""Follows a chain to the values and definitions that it may stand for."""

import weakref
from collections.abc import Callable
from functools import partial

from orchestrator.index.language import Sources, any_global, lookup_key
from orchestrator.index.records import Location
from orchestrator.index.resolution.following import Follower
from orchestrator.index.resolution.referents import Referent, merge, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.classes import Classes
from orchestrator.languages.python.names.fixtures import Fixtures
from orchestrator.languages.python.names.modules import Modules, is_package_file
from orchestrator.languages.python.names.namespaces import Namespaces
from orchestrator.languages.python.names.surfaces import Surfaces
from orchestrator.languages.python.names.values import (
    NO_REFERENT,
    NONE,
    UNKNOWN,
    UNKNOWN_REFERENT,
    Value,
    ValueKind,
    call_outside,
    container_attribute,
    instance_of_outside,
    is_standard,
    outside,
    unknown_member,
    unresolved,
)
from orchestrator.languages.python.suffixes import has_code

# A function that yields counts as returning a collection, and `@contextmanager` makes `with` take from that.
_UNWRAPPING = {
    "collection": (chains.ELEMENT, chains.SUBSCRIPT, chains.ENTER),
    "mapping": (chains.SUBSCRIPT,),
    "getter": (chains.CALL,),
    "pair": (chains.SECOND,),
}
_WRAPPING: dict[str, ValueKind] = {chains.COLLECT: "collection", chains.MAP: "mapping", chains.PAIR: "pair"}
_ON_MODULES = frozenset({chains.SUBMODULES, chains.AS_SCRIPT})
_PACKAGING_FILES = ("pyproject.toml", "setup.cfg")
_OPERATORS = {chains.CALL: "__call__", chains.SUBSCRIPT: "__getitem__", chains.ELEMENT: "__iter__"}


class Evaluator(Follower[str, str, Referent[Value]]):
    max_values = 12

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.modules = Modules(sources)
        self.surfaces = Surfaces(self.memo)
        # Weak, so that all that is remembered goes with the evaluator, and is not left to the garbage collector.
        itself = weakref.proxy(self)
        self.namespaces = Namespaces(self.modules, self.memo, itself)
        self.classes = Classes(self.memo, self.namespaces, itself)
        self.fixtures = Fixtures(self.modules, self.memo, self.namespaces, self.classes)

    def referents(self, path: str) -> Callable[[str], Referent[Value]]:
        """For the references of one file, which share their beginnings."""
        return partial(self.follow_with, {}, path)

    def split(self, chain: str) -> tuple[str, str]:
        beginning, _, step = chain.rpartition(" ")
        return beginning, step

    def start(self, path: str, root: str) -> Referent[Value]:
        referent = self.root(path, root)
        if referent.named or referent.through or not root.isidentifier() or not is_package_file(path):
            return referent
        # In a package, `__all__` may list submodules, and importing one binds its name.
        submodule = self.namespaces.module(path, f".{root}")
        return submodule if submodule.named else referent

    def follow(self, path: str, chain: str) -> Referent[Value]:
        """For a chain of a surface. The memo keeps the lookup that asks for it, so nothing is kept here."""
        root, *steps = chain.split(" ")
        referent = self.root(path, root)
        for step in steps:
            referent = self.step(path, referent, step)
        return referent

    def values_of(self, path: str, stored: list[str]) -> tuple[Value, ...]:
        """Leaves out None, which has no members worth following."""
        values: dict[Value, None] = {}
        for chain in stored:
            for value in self.follow(path, chain).values:
                values[value] = None
        values.pop(NONE, None)
        return (*values,)

    def held_by(self, path: str, variable: str, stored: list[str]) -> tuple[Value, ...]:
        """The values of a variable or attribute, to which its own file assigns the chains `stored`."""
        return self.values_of(path, stored) or (UNKNOWN,)

    def root(self, path: str, root: str) -> Referent[Value]:
        mark = root[0]
        if mark not in chains.MARKS:
            found = self.namespaces.lookup(path, root)
            is_builtin = found is NO_REFERENT and not self.surfaces.has(path, root)
            return outside(f"builtins.{root}") if is_builtin else found
        name = root[1:]
        if mark == chains.MODULE:
            return self.namespaces.module(path, name)
        if mark == chains.BUILTIN:
            return outside(f"builtins.{name}")
        if mark == chains.FIXTURE:
            return self.fixtures.passed(path, name)
        if mark == chains.COMMAND:
            self.memo.note_name(name)
            return merge([self.namespaces.module_at(base, name) for base in self.modules.commands.get(name, ())])
        return Referent((Value("any_module"),)) if mark == chains.ANY_MODULE else UNKNOWN_REFERENT

    def step(self, path: str, referent: Referent[Value], step: str) -> Referent[Value]:
        values, is_attribute = referent.values, step[0] not in "([<"
        if len(values) == 1 and referent.certain:  # The commonest steps take the shortest way.
            if is_attribute:
                return self._attribute(values[0], step)
            if step == chains.CALL and values[0] is UNKNOWN:
                return UNKNOWN_REFERENT
            if step not in _ON_MODULES:
                return Referent(self._operate(values[0], step))
        values = values if 0 < len(values) <= self.max_values else (UNKNOWN,)
        if step in _ON_MODULES:
            return self._submodules(values) if step == chains.SUBMODULES else self._script(referent)
        if not is_attribute:
            results = [self._operate(value, step) for value in referent.values and values]
            return Referent(results[0] if len(results) == 1 else union(results), certain=referent.certain)
        found = merge([self._attribute(value, step) for value in values])
        # A doubt about which module was imported carries over to what is taken from it.
        return found if referent.certain else found._replace(certain=False)

    def dotted(self, path: str, text: str) -> list[Referent[Value]]:
        """The referent of each name in a string such as `pkg.mod:Class.method`; empty unless they all have one."""
        names = text.replace(":", ".").split(".")
        for length in range(text.partition(":")[0].count(".") + 1, 0, -1):
            if self.namespaces.module(path, ".".join(names[:length])).named:
                referents = [self.namespaces.module(path, ".".join(names[: index + 1])) for index in range(length)]
                for name in names[length:]:
                    referents.append(self.step(path, referents[-1], name))
                in_modules = referents[length : length + 1]
                if not all(referent.values for referent in in_modules):
                    return []
                # A string in a settings file is only evidence; in code and in packaging files it is meant as a name.
                is_meant = has_code(path) or path.endswith(_PACKAGING_FILES) or ":" in text
                return referents if is_meant else [referent._replace(certain=False) for referent in referents]
        return []

    def _attribute(self, value: Value, name: str) -> Referent[Value]:
        kind = value.kind
        if kind == "unknown":
            return unknown_member(name)
        if kind in ("instance", "class", "super"):
            return self.classes.member(value, name)
        if kind == "module":
            return self.namespaces.module_attribute(value, name)
        if kind == "outside" or (kind == "foreign" and is_standard(value)):
            return outside(f"{value.name}.{name}"[:100])
        if kind in ("foreign", "collection", "mapping"):
            return UNKNOWN_REFERENT if kind == "foreign" else Referent((container_attribute(value, name),))
        return unresolved(any_global(name)) if kind == "any_module" else unknown_member(name)

    def _operate(self, value: Value, step: str) -> tuple[Value, ...]:
        if value.kind == "instance" and step in _OPERATORS:
            return self._operator(value, step)
        if step == chains.CALL and not value.element:
            return self._call(value)
        if step == chains.VALUE:
            return (value,)
        if step in _WRAPPING:
            is_nested_deeply = value.element and value.element.element
            element = UNKNOWN if is_nested_deeply or value == NONE else value
            return (Value(_WRAPPING[step], element=element),)
        if value.element and step in _UNWRAPPING[value.kind]:
            return (value.element,)
        if step == chains.ENTER:
            return self._enter(value)
        return (_convert(value, step),)

    def _call(self, callee: Value) -> tuple[Value, ...]:
        if callee.kind == "class":
            return (Value("instance", callee.path, callee.name, callee.exact),)
        if callee.kind == "function":
            return self.classes.results(callee)
        return (call_outside(callee) if callee.kind == "outside" else UNKNOWN,)

    def _operator(self, instance: Value, step: str) -> tuple[Value, ...]:
        methods = self.classes.member(instance, _OPERATORS[step]).values
        results = union([self.classes.results(method) for method in methods if method.kind == "function"])
        if step == chains.ELEMENT:
            results = tuple((each.kind == "collection" and each.element) or UNKNOWN for each in results)
        return results or (UNKNOWN,)

    def _enter(self, manager: Value) -> tuple[Value, ...]:
        if manager.kind != "instance":
            return (manager if manager.kind == "foreign" and "contextlib" not in manager.name else UNKNOWN,)
        methods = [
            *self.classes.member(manager, "__enter__").values,
            *self.classes.member(manager, "__aenter__").values,
        ]
        return union([self.classes.results(method) for method in methods if method.kind == "function"]) or (manager,)

    def _submodules(self, packages: tuple[Value, ...]) -> Referent[Value]:
        bases = [package.path for package in packages if package.kind == "module"]
        self.memo.reads.update(lookup_key(base, "/") for base in bases)
        paths = [self.modules.files[child] for base in bases for child in self.modules.children(base)]
        return Referent((), tuple(map(Location, paths)), certain=False)

    def _script(self, module: Referent[Value]) -> Referent[Value]:
        self.memo.note_name("__main__")
        bases = [value.path for value in module.values if value.kind == "module"]
        paths = filter(
            None, (self.modules.files.get(f"{base}/__main__") or self.modules.files.get(base) for base in bases)
        )
        return module._replace(named=tuple(Location(path, owner) for path in paths for owner in (None, chains.MAIN)))


def _convert(value: Value, step: str) -> Value:
    """Between a class and its instances."""
    if value.kind == "class":
        if step in (chains.TYPED, chains.SELF):
            return Value("instance", value.path, value.name, exact=False, own=step == chains.SELF)
        if step == chains.SUPER:
            return Value("super", value.path, value.name)
        return value if step == chains.SUBSCRIPT else UNKNOWN
    if value.kind == "instance" and step == chains.TYPE_OF:
        return value._replace(kind="class")
    return instance_of_outside(value) if value.kind == "outside" and step == chains.TYPED else UNKNOWN
