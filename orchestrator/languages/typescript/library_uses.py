"""Where a file uses a name that the repository does not define, such as `moment`, `_.map` or `console.log`."""

from tree_sitter import Node

from orchestrator.index.resolution.syntax import descendants, field, line_of
from orchestrator.languages.typescript.syntax import Syntax

_NAMES = ("identifier", "type_identifier", "member_expression")


def lines_using(path: str, data: bytes, name: str) -> list[int]:
    """By how it is spelled, or by the package that it is imported from."""
    syntax = Syntax(path, data)
    lines = set()
    for node in descendants(syntax.root):
        is_spelled = node.type in _NAMES and syntax.of(node) == name
        package = syntax.literal(_imported_by(node, syntax)) or ""
        if is_spelled or f"{package}/".startswith(f"{name}/"):
            lines.add(line_of(node))
    return sorted(lines)


def _imported_by(node: Node, syntax: Syntax) -> Node | None:
    function, arguments = field(node, "function"), field(node, "arguments")
    if function and arguments and syntax.of(function) in ("require", "import"):
        return next(iter(arguments.named_children), None)
    return field(node, "source")
