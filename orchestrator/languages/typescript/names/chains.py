"""How one file says what an expression means, without looking at another.

A chain is a root and the steps taken from it. The root is a top-level name of the file, or a module.
`ns.Cart.empty().total` is `("'./cart", "Cart", "empty", "()", "total")`.

A file's surface maps each definition's name to a `SurfaceEntry`, and each `export_key` to a chain.
"""

from typing import NamedTuple

Chain = tuple[str, ...]

CALL = "()"
"""The step to what calling or constructing gives."""
UNKNOWN: Chain = ("?",)
OWN_MODULE: Chain = ("'",)
MAX_STEPS = 12
ESCAPE = "escape"
"""The kind of a use that hands a value on whole. If that is a module, any of its exports may be used."""

WHOLE = "*"
"""The name of what `module.exports = x` and `export = x` export."""
EXPORTS = "'exports"
"""The surface's key for the names that the file itself exports."""
STARS = "'stars"
"""The surface's key for the modules that are passed on whole."""
COMMONJS = "'commonjs"
"""The surface has this key if the module's default export is the module itself."""


class SurfaceEntry(NamedTuple):
    kind: str
    """A kind of symbol, or "import"."""
    gives: Chain = UNKNOWN
    """Where a value's members are found, what a function returns, or what is imported."""
    bases: tuple[Chain, ...] = ()


def module(specifier: str) -> Chain:
    return (f"'{specifier}",)


def specifier_of(chain: Chain) -> str | None:
    return chain[0][1:] if chain[0].startswith("'") else None


def export_key(name: str) -> str:
    return f"={name}"


def extended(chain: Chain, step: str) -> Chain:
    return (*(UNKNOWN if chain[0] == UNKNOWN[0] or len(chain) > MAX_STEPS else chain), step)
