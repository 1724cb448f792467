"""The names that a file exports as types only, so that they are gone at run time."""

from collections.abc import Iterator

from orchestrator.index.resolution.syntax import field, has_keyword, of_type
from orchestrator.languages.typescript.syntax import Syntax


def exported_as_types(path: str, source: bytes) -> set[str]:
    syntax = Syntax(path, source)
    imported = {local for _, local, is_type in _specifiers(syntax, "import") if is_type}
    return {alias for name, alias, is_type in _specifiers(syntax, "export") if is_type or name in imported}


def _specifiers(syntax: Syntax, keyword: str) -> Iterator[tuple[str, str, bool]]:
    """The name, its alias, and whether it is marked `type`."""
    for statement in (each for each in syntax.root.named_children if each.type == f"{keyword}_statement"):
        for specifier in of_type(statement, f"{keyword}_specifier"):
            if name := field(specifier, "name"):
                is_type = has_keyword(statement, "type") or has_keyword(specifier, "type")
                yield syntax.name(name), syntax.name(field(specifier, "alias") or name), is_type
