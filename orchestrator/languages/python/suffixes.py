"""Which files hold Python."""

_SOURCES = (".py", ".pyi", ".pyw")


def is_python(path: str) -> bool:
    return path.endswith(_SOURCES)


def has_code(path: str) -> bool:
    """A module, or a notebook. Nothing can import a notebook, so it counts as no source file."""
    return path.endswith((*_SOURCES, ".ipynb"))
