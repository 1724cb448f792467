"""What Go adds to chains and surfaces."""

# Outside types. A pointer has the members of what it points to, so it needs none.
SLICE, MAP, CHANNEL, TUPLE = "[]", "map", "chan", "tuple"

# Steps.
ELEMENT = "element"
KEY = "key"
"""The first value of a `range`."""
RESULT = "result"
"""One of the values that an assignment unpacks."""
INVOKE = "invoke"
"""A call of a value. Unlike a plain call, it cannot be a conversion."""
KEYS = "keys"
"""Where a composite literal's keys are looked up: among a struct's fields, or else as any name is."""
FIELDS = "fields"
"""As `KEYS`, for a key that a local would otherwise hide."""

# Names in a surface. They are keywords, so nothing can be called that.
PACKAGE = "package"
"""Its modifier is the name of the file's package."""
IMPORTS = "import"
"""The imports that take their name from the package."""


def requirement(method: str) -> str:
    """The name under which a file lists its interfaces that have this method."""
    return f"?.{method}?"
