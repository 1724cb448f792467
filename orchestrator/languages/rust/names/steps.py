"""The steps, outside types and modifiers that Rust's chains add to the shared ones.

References and `await` leave no trace in a chain, since members are found through both. A macro is looked up with
`chains.METHOD` in a module, where no method can be.
"""

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain

ELEMENT, INDEX, DEREFERENCE = "element", "index", "dereference"
MATCH = "match"
"""From a struct or a variant to the holder of its fields. The argument is the value that a pattern takes apart."""
PARAMETER = "parameter"
"""From a function to the signature of the closure that it takes at a position. The arguments are the call's."""
IMPLEMENTED_BY = "implemented by"
"""From a trait to `<Argument as Trait>`."""

TUPLE, SLICE = "tuple", "slice"
EITHER = "either"
"""The first of its arguments whose type is known."""
FOREIGN = "foreign"
"""What a library's method gives when none of the repository's types goes in. None can then come out."""
BINDING = "="
"""Starts the name of the type argument `Item = T`, whose own argument is `T`."""
PROJECTION = "::"
"""Joins a type parameter and its associated type into the name of another."""

GLOBAL, EXTERN = "::", "extern crate"
"""The modules in which the name after each of these is looked up."""
OUTER = "<outer>"
"""In a block with items of its own, an import of the scope around it."""
IMPLEMENTORS = "<implementors>"
"""In a file, the holder of the types that it implements each trait for, under the trait's name."""
MODULE_FILES = "<modules>"
"""In a file, all its `mod name;`, each with the module's qualified name as its holder."""

MODULE, MACRO, VARIANT, CONSTRUCTOR, ASSOCIATED, IN_IMPL = "mod", "macro", "variant", "callable", "associated", "impl"
"""Modifiers of entries. The first parameter of a member of an `impl` is the type that it is for."""


def either(*options: Chain) -> Chain:
    known = [chains.bounded(option) for option in options if option[0] != chains.UNKNOWN[0]][:3]
    if len(known) > 1:
        return chains.outside(EITHER, *known)
    return known[0] if known else chains.UNKNOWN
