"""What a name may stand for."""

import sys
from functools import lru_cache
from typing import Literal, NamedTuple

from orchestrator.index.language import any_member
from orchestrator.index.resolution.referents import Referent

ValueKind = Literal[
    "module",
    "any_module",
    "class",
    "instance",
    "super",
    "function",
    "collection",
    "mapping",
    "pair",  # Its `element` is its second part.
    "getter",  # A method of a collection or mapping that returns its `element`.
    "outside",  # Something that is imported from outside the repository.
    "foreign",  # An instance of a class from outside.
    "unknown",
]

# What these return was put there by someone else, so it may be an object of the repository.
_PASSING_ON = frozenset(
    {"get", "pop", "popleft", "popitem", "setdefault", "get_nowait", "values", "items", "keys", "result", "next"}
    | {"min", "max", "sum", "choice", "copy", "deepcopy", "replace", "load", "loads", "eval", "getattr", "reduce"}
    | {"partial", "wraps", "update_wrapper", "cache", "lru_cache", "proxy", "ref", "closing", "nullcontext", "run"}
    | {"enter_context", "run_until_complete", "wait_for", "to_thread", "heappop", "type", "super", "property"}
    | {"staticmethod", "classmethod", "field", "local", "SimpleNamespace", "TypeVar", "NewType", "__new__", "reload"}
)


class Value(NamedTuple):
    kind: ValueKind
    path: str = ""
    """Of a module, its base."""
    name: str = ""
    """A key of the file's surface; of a module or of something outside the repository, its dotted name."""
    exact: bool = True
    """False when a class or an instance may just as well be of a subclass."""
    own: bool = False
    """Of an instance or class: it is `self` or `cls`. Of a function: its first parameter is supplied."""
    element: "Value | None" = None


UNKNOWN = Value("unknown")
NONE = Value("outside", name="builtins.None")


NO_REFERENT: Referent[Value] = Referent()
UNKNOWN_REFERENT = Referent((UNKNOWN,))


# Remembered, because every file asks for the same few, and a named tuple is slow to make.
@lru_cache(maxsize=4096)
def outside(name: str) -> Referent[Value]:
    return Referent((Value("outside", "", name),))


@lru_cache(maxsize=4096)
def unresolved(node: str) -> Referent[Value]:
    """For a name that may be anything which the node stands for."""
    return Referent((UNKNOWN,), (), (), (node,))


@lru_cache(maxsize=4096)
def unknown_member(name: str) -> Referent[Value]:
    return unresolved(any_member(name))


def is_standard(value: Value) -> bool:
    return value.name.partition(".")[0] in sys.stdlib_module_names


def container_attribute(container: Value, name: str) -> Value:
    if name in ("get", "pop", "popleft", "setdefault"):
        return Value("getter", element=container.element)
    if name == "values":
        return Value("getter", element=container._replace(kind="collection"))
    if name == "items" and container.kind == "mapping":
        return Value("getter", element=Value("collection", element=container._replace(kind="pair")))
    return Value("getter", element=container) if name == "copy" else UNKNOWN


def call_outside(callee: Value) -> Value:
    """The standard library returns its own objects, and so does any class. A library's function may return anything."""
    last = callee.name.rpartition(".")[2]
    is_own = last not in _PASSING_ON and (is_standard(callee) or last[:1].isupper())
    is_own = is_own or callee.name in ("json.load", "json.loads")
    return Value("foreign", name=callee.name[:100]) if is_own else UNKNOWN


def instance_of_outside(annotation: Value) -> Value:
    """A value that is annotated with a type from outside. An abstract type fits the repository's classes too."""
    is_abstract = annotation.name.startswith(("typing", "collections.abc", "abc.", "builtins.object", "builtins.type"))
    return UNKNOWN if is_abstract else Value("foreign", name=annotation.name)
