"""What Java adds to chains and entries."""

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain

INVOKE = "invoke"
"""What a method gives for these arguments."""
PARAMETER = "parameter"
"""The type of a method's parameter. Its arguments are the type that the call must give, and then the call's own."""
FUNCTIONAL = "functional"
"""The one abstract method of an interface, which a lambda implements."""
ELEMENT = "element"
"""Of an array or an `Iterable`."""
CASES = "cases"
"""Where the labels of a `switch` are looked up: in the enum, or else in the scope that is its argument."""
EITHER = "either"
"""The type of a value that may also be one of the arguments."""
SUPER = "super"
"""As in `Outer.super`."""
LAMBDA = "lambda"
"""An outside type, with an argument for each parameter. As the root of an argument of `INVOKE`, it holds the chain of
the result; if it has a name, that chain goes on from the parameter at that position."""

CONSTRUCTOR = "new"
ARRAY, NULL, METHOD_REFERENCE = "array", "null", "::"
GENERATED, COMPONENT = "generated", "component"
"""Modifiers: of a type with members that are not written, and of a record's field and accessor."""
PACKAGE = "<package>"

_MAX_ARGUMENT_SIZE = 40


def import_key(name: str) -> str:
    """Apart from definitions, so that a new import does not link all users of that name again."""
    return f"<{name}>"


def package_key(package: str) -> str:
    return f"<package {package.replace('.', '/')}>"


def method(holder: Chain, name: str, arguments: tuple[Chain, ...] | None = None) -> Chain:
    """A call's lookup has a place for the receiver first. One without arguments finds every overload."""
    return chains.extended(holder, chains.METHOD, name, () if arguments is None else (chains.UNKNOWN, *arguments))


def array_of(element: Chain, dimensions: int = 1) -> Chain:
    return array_of(chains.outside(ARRAY, element), dimensions - 1) if dimensions else element


def as_argument(chain: Chain) -> Chain:
    """A small chain keeps the arguments of its own calls, which choose their overloads."""
    return chains.bounded(chain, _MAX_ARGUMENT_SIZE)
