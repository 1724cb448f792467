"""Random before/after pairs of a small package. Each parameter has a role, which survives edits and is returned."""

import random
from dataclasses import dataclass, replace

FORMS = ("function", "method", "staticmethod", "classmethod", "constructor", "dataclass")
KINDS = ("positional_only", "positional", "keyword_only")


@dataclass(frozen=True)
class Parameter:
    name: str
    role: str
    kind: str
    has_default: bool


@dataclass(frozen=True)
class Api:
    form: str
    name: str
    parameters: tuple[Parameter, ...]
    args: bool = False
    kwargs: bool = False
    is_async: bool = False
    exists: bool = True
    alias: str | None = None
    in_base: bool = False
    inherits: bool = True
    module: str = "_core"
    exported: bool = True

    @property
    def is_member(self) -> bool:
        return self.form.endswith("method")


def pair(rng: random.Random, number: int) -> tuple[Api, Api]:
    """One or two edits, of which many are harmless."""
    while True:
        form = rng.choice(FORMS)
        kinds = KINDS[1:] if form == "dataclass" else KINDS
        parameters = [_parameter(rng, name, kinds) for name in "abcd"[: rng.randint(0, 4)]]
        parameters.sort(key=lambda parameter: (KINDS.index(parameter.kind), parameter.has_default))
        variadic = form != "dataclass"
        before = Api(form, f"thing{number}", tuple(parameters), *(variadic and rng.random() < 0.2 for _ in "ak"))
        after = before = replace(before, in_base=before.is_member and rng.random() < 0.3)
        for name in "xy"[: rng.choice((1, 1, 2))]:
            after = (_edit_parameters if rng.random() < 0.6 else _edit_definition)(rng, after, name, kinds)
        if files(before) != files(after) and _compiles(before) and _compiles(after):
            return before, after


def _parameter(rng, name, kinds):
    return Parameter(name, name, rng.choice((*kinds, "positional", "positional")), rng.random() < 0.6)


def _edit_parameters(rng, api, new_name, kinds):
    parameters = list(api.parameters)
    edit = rng.choice(("add", "add", "add", "remove", "rename", "swap", "default", "kind") if parameters else ("add",))
    at, other = (rng.randrange(len(parameters) or 1) for _ in range(2))
    match edit:
        case "add":
            parameters.insert(rng.choice((at, len(parameters))), _parameter(rng, new_name, kinds))
        case "remove":
            del parameters[at]
        case "rename":
            parameters[at] = replace(parameters[at], name=new_name)
        case "swap":
            parameters[at], parameters[other] = parameters[other], parameters[at]
        case "default":
            parameters[at] = replace(parameters[at], has_default=not parameters[at].has_default)
        case "kind":
            parameters[at] = replace(parameters[at], kind=rng.choice(kinds))
    return replace(api, parameters=tuple(sorted(parameters, key=lambda parameter: KINDS.index(parameter.kind))))


def _edit_definition(rng, api, new_name, _):
    renamed = {"name": f"{api.name}{new_name}"}
    edits = [{"exists": False}, renamed, {**renamed, "alias": api.name}, {"module": "_moved"}]
    if api.form != "dataclass":
        edits += [{"args": not api.args}, {"kwargs": not api.kwargs}]
    if api.form == "function" or api.is_member:
        edits += [{"is_async": not api.is_async}]
    if api.is_member:
        edits += [{"in_base": not api.in_base}, {"inherits": False}, {"form": rng.choice(FORMS[1:4])}]
    else:
        edits += [{"exported": False}]
    return replace(api, **rng.choice(edits))


def files(api: Api) -> dict[str, str]:
    lines = _definition(api) + [f"{api.alias} = {api.name}"] * bool(api.alias) if api.exists else []
    names = [api.name, *filter(None, [api.alias])] if api.exists and api.exported else []
    if api.is_member:
        base, own = (lines, []) if api.in_base else ([], lines)
        header = "class Holder(_Base):" if api.inherits else "class Holder:"
        lines, names = ["class _Base:", *_indented(base), header, *_indented(own)], ["Holder"]
    exports = "".join(f"from .{api.module} import {name}\n" for name in names) + f"__all__ = {names}\n"
    return {"__init__.py": exports, f"{api.module}.py": "\n".join(["import dataclasses", *lines, ""])}


def _definition(api):
    owner = "self." if api.form == "dataclass" else ""
    received = "dict(" + ", ".join(f"{p.role}={owner}{p.name}" for p in api.parameters) + ")"
    about = '"""Hands back the value that each of its roles was given, so that a caller can see where they went."""'
    if api.form == "dataclass":
        fields = [_field(parameter) for parameter in api.parameters]
        record = ["def __post_init__(self):", f"    vars(self).update(received={received})"]
        return ["@dataclasses.dataclass", f"class {api.name}:", *_indented([about, *fields, *record])]
    if api.form == "constructor":
        method = [f"def __init__({_signature(api, 'self')}):", f"    self.received = {received}"]
        return [f"class {api.name}:", *_indented([about, *method])]
    receiver = {"method": "self", "classmethod": "cls"}.get(api.form)
    header = f"{'async ' * api.is_async}def {api.name}({_signature(api, receiver)}):"
    return [f"@{api.form}"] * (api.form in FORMS[2:4]) + [header, *_indented([about, f"return {received}"])]


def _field(parameter):
    options = ["default=None"] * parameter.has_default + ["kw_only=True"] * (parameter.kind == "keyword_only")
    return f"{parameter.name}: object = dataclasses.field({', '.join(options)})"


def _signature(api, receiver):
    only, either, keyword = ([p.name + "=None" * p.has_default for p in api.parameters if p.kind == k] for k in KINDS)
    star = ["*args"] if api.args else ["*"] * bool(keyword)
    parts = [
        *filter(None, [receiver]),
        *only,
        *["/"] * bool(only),
        *either,
        *star,
        *keyword,
        *["**kwargs"] * api.kwargs,
    ]
    return ", ".join(parts)


def _indented(lines):
    return [f"    {line}" for line in lines or ["pass"]]


def _compiles(api):
    try:
        exec(files(api)[f"{api.module}.py"], {"__name__": __name__})
    except (SyntaxError, TypeError):
        return False
    return True
