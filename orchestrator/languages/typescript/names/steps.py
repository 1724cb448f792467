"""What TypeScript adds to the shared chains and surfaces."""

from collections.abc import Iterable, Mapping

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain

# Steps.
NEW, AWAIT, ELEMENT, INDEX, PARAMETER = "new", "await", "element", "index", "parameter"
KEY = "key"
"""To the member that a key of a literal supplies. If that is not known, the key uses nothing."""
THIS = "this"
"""From the type of a callback to what it says that `this` is. Also the outside type that holds that, after the
callback's parameters."""
EVERY_EXPORT = "every export"
"""From a module that is handed on whole, so that any of its exports may be used."""

PATTERN = "pattern"
"""The root of an import whose specifier is computed, with a name such as `./pages/*.tsx`."""
INLINE = "inline"
"""The root of a type such as `{cart: Cart}`. It is no definition, and so unknown, but spells its members' types."""
OWN_MODULE = chains.module("")

# Outside types.
ARRAY, UNION, INTERSECTION = "Array", "|", "&"

EXPORTS = "="
"""The holder of a file's exports. Under `WILDCARD` it has the modules that are passed on whole."""
WHOLE = "<whole>"
"""The name of what `module.exports = x` and `export = x` export."""
COMMONJS = "<commonjs>"
"""A file has this entry if its default export is the module itself."""

_MAX_OPTIONS = 4


def is_module(chain: Chain) -> bool:
    return len(chain) == 1 and chain[0][0] == chains.MODULE


def is_import(chain: Chain) -> bool:
    """A module, or one of its exports."""
    return (
        chain[0][0] == chains.MODULE and len(chain) <= 2 and chain[-1][0] in (chains.MODULE, chains.VALUE, chains.ANY)
    )


def is_unknown(chain: Chain) -> bool:
    return chain[0][0] in ("unknown", INLINE)


def inline(members: Mapping[str, Chain]) -> Chain:
    known = [chains.outside(name, chains.brief(chain)) for name, chain in members.items() if not is_unknown(chain)]
    return ((INLINE, "", tuple(known)),) if known else chains.UNKNOWN


def value_of(chain: Chain) -> Chain:
    """For a member of an inline type, its own type. Any other chain stands for its value as it is."""
    if chain[0][0] != INLINE or len(chain) != 2:
        return chain
    return next((types[0] for [(_, name, types)] in chain[0][2] if name == chain[1][1]), chains.UNKNOWN)


def union(options: Iterable[Chain]) -> Chain:
    """The type of a value that is any of them."""
    distinct = [*dict.fromkeys(map(chains.brief, options))]
    if not distinct or len(distinct) > _MAX_OPTIONS or any(map(is_unknown, distinct)):
        return chains.UNKNOWN
    return chains.bounded(chains.outside(UNION, *distinct)) if distinct[1:] else distinct[0]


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
