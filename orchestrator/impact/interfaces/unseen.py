"""Why a definition with no known use may have some all the same."""

import re

from orchestrator.impact.file_kinds import is_unread_code
from orchestrator.index import Codebase
from orchestrator.index.language import every_member, node

_TEMPLATES = (".html", ".jinja", ".jinja2", ".j2", ".mako", ".hbs", ".ejs", ".mdx", ".graphql")
_MAX_SEARCHED_FILES = 500
_REGISTERS = re.compile(r"(?!functools\.|typing\.|abc\.)\w+\.|.*(?:register|receiver|task|route|command|hook)")


def unseen_uses(codebase: Codebase, path: str, name: str) -> str | None:
    symbol = codebase.definition(path, name)
    if not symbol:
        return None
    for decorator in symbol.decorators:
        if _REGISTERS.match(decorator) and not decorator.startswith(f"{symbol.short_name}."):
            return f"@{decorator.partition('(')[0]} may call it"
    implied = [node(path, name), *([every_member(path, symbol.parent)] if symbol.parent else [])]
    if any(edge.kind == "implicit" for edge in codebase.edges_to(implied)):
        return "a framework, or code that computes its name, may use it"
    loaders = [each.path for each in codebase.importers(path) if each.kind == "dynamic"]
    if not symbol.parent and (loader := next((each for each in loaders if not codebase.files[each].is_test), None)):
        return f"{loader} names its module in a string, so a framework may load it"
    unread = [
        each
        for each, file in codebase.files.items()
        if file.digest and (each.endswith(_TEMPLATES) or is_unread_code(file))
    ]
    word = re.compile(rb"\b%b\b" % re.escape(symbol.short_name.encode()))
    for other in [*sorted(codebase.unparsed), *unread[:_MAX_SEARCHED_FILES]]:
        if word.search(codebase.read(other)):
            return f"{other} names it, and Volks cannot read that file"
    return None
