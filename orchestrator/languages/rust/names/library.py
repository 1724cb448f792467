"""What is known of the standard library, beyond the signatures in its table."""

from functools import partial
from pathlib import Path

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.library import Library, variable_name
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, outside
from orchestrator.languages.rust.names import steps

LIBRARY = Library(Path(__file__).with_name("library.txt"))
R, T = (Meaning("variable", name=variable_name(letter)) for letter in "RT")

_fn = partial(outside, chains.FUNCTION)


def kind_of(meaning: Meaning) -> str:
    """The name of the type that stands for all of its sort here. Empty for one that is not a library's."""
    return (LIBRARY.type(meaning.name).name or meaning.name) if meaning.state == "outside" else ""


def is_listed(kind: str) -> bool:
    return kind in LIBRARY.types


def is_generic(kind: str) -> bool:
    return is_listed(kind) and kind != "str"


def free_function(name: str) -> Meaning | None:
    return LIBRARY.method("crate", name, UNKNOWN)


def fields_of(variant: str, value: Meaning) -> Meaning:
    """The holder of the fields that a pattern takes from a library's value."""
    if variant in ("Some", "Ok", "Err", "Ready", "Owned", "Borrowed") and value.name != steps.FOREIGN:
        return outside(steps.TUPLE, value.argument(int(variant == "Err")))
    return outside(steps.TUPLE, value if kind_of(value) in ("Entry", steps.FOREIGN) else UNKNOWN)


def constructor(owner: Meaning, name: str) -> Meaning | None:
    """Of a library's type; or, from a standard trait, of any type."""
    kind = kind_of(owner)
    if name in ("from_str", "try_from", "deserialize"):
        return _fn(outside("Result", owner))
    if not kind:
        return _fn(owner) if name in ("default", "from", "from_iter") else None
    if kind in ("Box", "Cell") and name in ("new", "clone"):
        return _fn(outside(owner.name, R) if name == "new" else R, R)
    if kind == "Box" and name == "from_raw":
        return _fn(outside(owner.name, R), outside("pointer", R))
    if name in ("new", "default", "from", "with_capacity"):
        # An unlisted type may wrap its argument, and then offer its members.
        return _fn(owner) if is_listed(kind) or owner.arguments else _fn(outside(owner.name, R), R)
    return None
