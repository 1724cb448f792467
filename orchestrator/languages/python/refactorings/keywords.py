"""Keywords of one name in the calls that the index does not resolve."""

import ast
from collections.abc import Collection, Iterator

from orchestrator.index import Symbol
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.values import UNKNOWN, Value
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens

_BINDING_ARGUMENTS = frozenset({"partial", "partialmethod"})
_HOLDING_ANYTHING = ("Mock", "Namespace")
_CALLED_THROUGH = {"class": "__init__", "instance": "__call__"}


def rename_unresolved_keywords(tokens: Tokens, family: Collection[Symbol], new: str) -> None:
    """In the files that use the functions or their classes. Call it after the resolved calls are edited."""
    draft, old = tokens.draft, tokens.name
    used = [(each.path, name) for each in family for name in (each.name, each.parent) if name]
    users = {path for path, _ in used} | {use.path for place in used for use in draft.codebase.uses(*place)}
    followed, doubtful, unlikely = [], [], []
    for path, call, offset in keywords_in(tokens, users):
        place = (path, draft.file(path).line_of(offset))
        callee = callee_of(call)
        values = tokens.evaluator.value_of(path, callee)
        functions = [function for value in values for function in _functions(tokens, value)]
        ours = [function for function in functions if function in family]
        if ours and len(ours) == len(values):
            draft.file(path).replace_word(offset, old, new)
            followed.append(place)
        elif ours:
            doubtful.append(place)
        elif (UNKNOWN in values and not isinstance(callee, ast.Attribute)) or any(
            _only_passes_on(function, old) for function in functions
        ):
            unlikely.append(place)
    draft.report("EDITED_ON_EVIDENCE", f"{old} was renamed here because its function was followed there", followed)
    draft.report_left(f"These may pass {old} to other functions too, and were left", doubtful)
    draft.report("NAMESAKE", f"These are taken to pass {old} to something else", unlikely)


def stand_ins(tokens: Tokens) -> Iterator[tuple[str, int]]:
    """The lines that give a mock or a namespace a member of that name."""
    paths = [path for path in tokens.code_files() if any(word in tokens.text(path).text for word in _HOLDING_ANYTHING)]
    for path, call, offset in keywords_in(tokens, paths):
        if last_name(call).endswith(_HOLDING_ANYTHING):
            yield path, tokens.draft.file(path).line_of(offset)


def callee_of(call: ast.Call) -> ast.expr:
    """What gets the call's keywords."""
    return call.args[0] if last_name(call) in _BINDING_ARGUMENTS and call.args else call.func


def keywords_in(tokens: Tokens, paths: Collection[str]) -> Iterator[tuple[str, ast.Call, int]]:
    """Those that are not edited yet, each with its file, its call in `tokens.evaluator`'s tree, and its offset."""
    for path in tokens.code_files(r"\b{}\s*=[^=]"):
        if path not in paths:
            continue
        file = tokens.draft.file(path)
        for call in ast.walk(tokens.evaluator.sources.module(path).tree):
            if isinstance(call, ast.Call):
                offsets = (file.span(each).start for each in call.keywords if each.arg == tokens.name)
                yield from ((path, call, offset) for offset in offsets if not file.is_edited(offset))


def _functions(tokens: Tokens, callee: Value) -> list[Symbol]:
    """What runs when the value is called."""
    codebase = tokens.draft.codebase
    if callee.kind in _CALLED_THROUGH:
        named = tokens.evaluator.classes.member(callee, _CALLED_THROUGH[callee.kind]).named
        found = [codebase.definition(path, name or "") for path, name in named[:1]]
    else:
        found = [codebase.definition(callee.path, callee.name)] if callee.kind == "function" else []
    return [each for each in found if each]


def _only_passes_on(function: Symbol, name: str) -> bool:
    parameters = function.parameters
    return any(each.kind == "var_keyword" for each in parameters) and all(each.name != name for each in parameters)
