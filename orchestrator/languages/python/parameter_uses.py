"""Whether a function needs one of its parameters."""

import ast

from orchestrator.index.records import Symbol
from orchestrator.languages.python.names.symbols import Function, last_name
from orchestrator.languages.python.syntax import decode_source, parse


def reads_parameter(source: bytes, function: Symbol, parameter: str) -> bool:
    tree, _ = parse(decode_source(source).text)
    found = [node for node in ast.walk(tree) if isinstance(node, Function) and node.lineno == function.line]
    nodes = [node for each in found for statement in each.body for node in ast.walk(statement)]
    passed_up = {
        argument
        for call in nodes
        if isinstance(call, ast.Call) and _calls_overridden(call, function.short_name)
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]
    }
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in passed_up)
    return any(node.id in (parameter, "locals") for node in names)


def _calls_overridden(call: ast.Call, name: str) -> bool:
    is_upward = isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "super"
    return is_upward and last_name(call) == name and name != "__init__"
