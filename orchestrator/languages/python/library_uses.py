"""Where a file uses a name that the repository does not define, such as `os.path.join` or `print`."""

import ast
import builtins

from orchestrator.languages.python.syntax import decode_source, parse


def lines_using(data: bytes, name: str) -> list[int]:
    """Follows the file's imports and their aliases. `name` may be the end of a longer one: `datetime.utcnow`."""
    nodes = list(ast.walk(parse(decode_source(data).text)[0]))
    origins = {name: name} if hasattr(builtins, name) else {}
    for node in nodes:
        if isinstance(node, ast.Import):
            origins |= {_bound_by(alias): alias.name if alias.asname else _bound_by(alias) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            origins |= {_bound_by(alias): f"{module}.{alias.name}" for alias in node.names}
    lines = set()
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute):
            dotted = _dotted(node, origins)
            if not dotted.startswith(".") and f".{name}." in f".{dotted}.":
                lines.add(node.lineno)
    return sorted(lines)


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _dotted(node: ast.expr, origins: dict[str, str]) -> str:
    """Starts with a dot if the chain does not start at a library."""
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value, origins)}.{node.attr}"
    return origins.get(node.id, ".") if isinstance(node, ast.Name) else "."
