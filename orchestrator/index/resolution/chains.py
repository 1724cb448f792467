"""How one file says what an expression or a type means, without looking at another file.

A chain is a root and the steps taken from it. In Go, `cart.Items[0].Price` is: the file's scope, the name `cart`, the
name `Items`, an element, the name `Price`. Chains are plain tuples, because they are stored and used as keys.
A pack may add steps of its own, which reach its `Evaluator.special_step`.
"""

Step = tuple[str, str, tuple["Chain", ...]]
"""An operation, a name and arguments."""
Chain = tuple[Step, ...]

# Roots.
SCOPE, OWN, MODULE, OUTSIDE, VARIABLE = "scope", "own", "module", "outside", "variable"
UNKNOWN: Chain = (("unknown", "", ()),)

# Steps that look a name up, by what they accept. A value is anything but a type.
TYPE, VALUE, FIELD, METHOD, ANY = "type", "value", "field", "method", "any"
LOOKUPS = frozenset({TYPE, VALUE, FIELD, METHOD, ANY})

# Other steps.
CALL, APPLY, ARGUMENT = "call", "apply", "argument"

FUNCTION = "function"
"""The outside type of what can be called. Its arguments are the result's type, and then those of the parameters."""
SELF = "Self"
"""The type variable that stands for the type on which a member was looked up."""

_MAX_STEPS = 80
_MAX_ARGUMENT_STEPS = 16
_MAX_NESTED_STEPS = 100


def scope(holder: str = "") -> Chain:
    """Where a name that is not local is looked up from: a type or an inline module of this file, or its top level."""
    return ((SCOPE, holder, ()),)


def defined(name: str, lookup: str = TYPE) -> Chain:
    """A definition of this file, by its qualified name."""
    holder, _, short = name.rpartition(".")
    return (OWN, holder, ()), (lookup, short, ())


def lookup_for(kind: str) -> str:
    """The narrowest lookup that finds a definition of that kind."""
    return {"class": TYPE, "function": METHOD, "method": METHOD}.get(kind, FIELD)


def module(name: str) -> Chain:
    """As an import spells it."""
    return ((MODULE, name, ()),)


def outside(name: str, *arguments: Chain) -> Chain:
    """A type of the language itself, such as an array of something."""
    return ((OUTSIDE, name, arguments),)


def variable(name: str, *bounds: Chain) -> Chain:
    """A type parameter."""
    return ((VARIABLE, name, bounds),)


def is_bare(chain: Chain) -> bool:
    """Whether it is a name with nothing before it."""
    return len(chain) == 2 and chain[0][0] == SCOPE


def extended(chain: Chain, operation: str, name: str = "", arguments: tuple[Chain, ...] = ()) -> Chain:
    start = UNKNOWN if chain[0] == UNKNOWN[0] or len(chain) >= _MAX_STEPS else chain
    return (*start, (operation, name, arguments))


def called(chain: Chain, arguments: tuple[Chain, ...] = ()) -> Chain:
    """What the call gives. Pass the arguments through `brief` or `bounded`."""
    return extended(chain, CALL, "", arguments)


def applied(chain: Chain, *arguments: Chain) -> Chain:
    """A generic type or function with its type arguments."""
    return extended(chain, APPLY, "", arguments) if arguments else chain


def argument(chain: Chain, position: int) -> Chain:
    """One type argument of a value's type: a part of a tuple, or the element of a collection."""
    return extended(chain, ARGUMENT, str(position))


def narrowed(chain: Chain, lookup: str) -> Chain:
    """One import or export brings a type and a value of the same name, and a use takes one of them."""
    operation, name, _ = chain[-1]
    return (*chain[:-1], (lookup, name, ())) if operation == ANY else chain


def brief(chain: Chain) -> Chain:
    """For use inside another chain, without the arguments of its own calls. Else chains would grow exponentially."""
    if len(chain) > _MAX_ARGUMENT_STEPS:
        return UNKNOWN
    return tuple(
        (operation, name, arguments if operation in (APPLY, OUTSIDE, VARIABLE) else (UNKNOWN,) * len(arguments))
        for operation, name, arguments in chain
    )


def bounded(chain: Chain, limit: int = _MAX_NESTED_STEPS) -> Chain:
    """Like `brief`, but a small chain keeps the arguments of its own calls."""
    if _fits(chain, limit):
        return chain
    shorter = brief(chain)
    return shorter if _fits(shorter, _MAX_NESTED_STEPS) else UNKNOWN


def _fits(chain: Chain, limit: int) -> bool:
    steps = [*chain]
    for _, _, arguments in steps:
        for each in arguments:
            steps += each
        if len(steps) > limit:
            return False
    return True
