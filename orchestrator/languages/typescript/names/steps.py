"""What TypeScript adds to the shared chains and surfaces."""

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain

# Steps.
NEW, AWAIT, ELEMENT, INDEX, PARAMETER = "new", "await", "element", "index", "parameter"
KEY = "key"
"""To the member that a key of a literal supplies. If that is not known, the key uses nothing."""
EVERY_EXPORT = "every export"
"""From a module that is handed on whole, so that any of its exports may be used."""

PATTERN = "pattern"
"""The root of an import whose specifier is computed, with a name such as `./pages/*.tsx`."""
OWN_MODULE = chains.module("")

# Outside types.
ARRAY, UNION, INTERSECTION = "Array", "|", "&"

EXPORTS = "="
"""The holder of a file's exports. Under `WILDCARD` it has the modules that are passed on whole."""
WHOLE = "<whole>"
"""The name of what `module.exports = x` and `export = x` export."""
COMMONJS = "<commonjs>"
"""A file has this entry if its default export is the module itself."""


def is_module(chain: Chain) -> bool:
    return len(chain) == 1 and chain[0][0] == chains.MODULE


def is_import(chain: Chain) -> bool:
    """A module, or one of its exports."""
    return (
        chain[0][0] == chains.MODULE and len(chain) <= 2 and chain[-1][0] in (chains.MODULE, chains.VALUE, chains.ANY)
    )


def is_unknown(chain: Chain) -> bool:
    return chain[0] == chains.UNKNOWN[0]


def taken(chain: Chain, operation: str, name: str = "") -> Chain:
    """For a step that no token stands for."""
    return chains.UNKNOWN if is_unknown(chain) else chains.extended(chain, operation, name)


def widened(chain: Chain) -> Chain:
    """For an import or export that is written as a value."""
    operation, name, _ = chain[-1]
    return (*chain[:-1], (chains.ANY, name, ())) if operation == chains.VALUE else chain


def signature(chain: Chain) -> tuple[Chain, ...]:
    """The result and then the parameters, if the chain spells out a function."""
    return chain[0][2] if len(chain) == 1 and chain[0][:2] == (chains.OUTSIDE, chains.FUNCTION) else ()


def parameter(function: Chain, position: int) -> Chain:
    if spelled := signature(function):
        return spelled[position + 1] if position + 1 < len(spelled) else chains.UNKNOWN
    return taken(function, PARAMETER, str(position))
