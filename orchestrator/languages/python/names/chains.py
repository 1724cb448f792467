"""The notation in which a file's references are stored.

A chain is a root and its steps, with spaces between: `Silo().put` is `Silo () put`. The root is a key of the file's
*surface* (`Silo`, `Silo.put`, `run.<locals>.store`), or starts with one of the marks below. A step is an attribute's
name or one of the operations below.
"""

import re

MODULE = "@"
"""`@a.b`, `@..sibling`: an imported module."""
DOTTED = "$"
"""`$a.b.c`: a string that may name a module, or something in one."""
DOTTED_NAME = re.compile(r"[^\W\d]\w*+(?:[.:][^\W\d]\w*+)++")
MAX_DOTTED_NAME = 300
FIXTURE = "%"
"""`%client`: what pytest passes for a parameter; `%TestCase.client` inside a class."""
HIDDEN = "^"
"""`%client^`: the fixture that the nearest one hides, and asks for by its own name."""
BUILTIN = "!"
"""`!str`"""
UNKNOWN = "?"
PARAMETER = "&"
"""`&Cart.add:item`: whatever the calls pass for a parameter. Only `flow` writes it."""
COMMAND = "*"
"""`*migrate`: the module of a Django management command."""
ANY_MODULE = "~"
"""A module that is chosen at run time."""
MARKS = frozenset({MODULE, DOTTED, FIXTURE, BUILTIN, UNKNOWN, PARAMETER, COMMAND, ANY_MODULE})

CALL = "()"
SUBSCRIPT = "[]"
ELEMENT = "[*]"
"""What a loop over it yields."""
COLLECT = "[+]"
"""A collection of such values."""
MAP = "[:]"
"""A mapping to such values."""
PAIR = "[2+]"
"""A pair whose second part is such a value, as `enumerate` and `dict.items` yield."""
SECOND = "[2]"
TYPED = "<typed>"
"""An instance of this class, or of a subclass."""
SELF = "<self>"
"""The same, as the receiver of one of its own methods."""
TYPE_OF = "<type>"
SUPER = "<super>"
ENTER = "<enter>"
VALUE = "<value>"
"""The same value under another name."""
REGISTER = "<register>"
"""A decorator that is taken from this object, and so may keep the function in it."""
SUBMODULES = "<submodules>"
AS_SCRIPT = "<script>"
"""What `python -m` runs of this module."""

LOCALS = ".<locals>"
MAIN = "<main>"
"""The owner of lines that run only when the file is a script."""

# Keys of the surface that are not names in the program. Their values are plain lists.
STARS = "<stars>"
ALL = "<all>"
REEXPORTS = "<reexports>"
"""Names imported as `x as x`."""
NAMES = "<names>"
"""The top-level names; followed by a class's key, its members."""
COMPUTED = "<computed>"
"""Followed by a class's key: how the names begin that it computes, as in `getattr(self, f"visit_{kind}")`."""
AUTOUSE = "<autouse>"
PLUGINS = "<plugins>"
RENAMED_FIXTURE = "<fixture>"
"""Followed by the name in `@fixture(name=...)`."""
