"""Finds the sentences in Volks's source that name a flag."""

import ast
import re
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_FLAG = re.compile(r"\w[;,.]? --[a-z]")


def messages_with_flags(*patterns):
    paths = [path for pattern in patterns for path in _ROOT.glob(pattern)]
    return [text for path in paths for text in _strings(ast.parse(path.read_text())) if _FLAG.search(text)]


def _strings(node):
    """Without docstrings. An f-string's values become X."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from _strings(child)
