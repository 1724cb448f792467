"""The names that Python programs import."""

import dataclasses
import enum
import functools
import importlib
import inspect
import re
import typing
from pathlib import Path

from pydantic import BaseModel

import volks
from tests.release.shapes import REQUIRED, of_schema, parts_of, shape

ROOT = Path(volks.__file__).parents[1]
PACKAGES = ("volks", "orchestrator", "bus", "prompts")

# What the released docs teach, in examples or in prose, that no `__all__` listed.
TAUGHT = {
    "orchestrator.changes.actions": [
        "Action",
        "ActionPlan",
        "ActionType",
        "Write",
        "YamlEdit",
        "folder_reader",
        "outcome",
    ],
    "orchestrator.changes.governance": ["Decision", "GovernanceEngine", "Policy"],
    "orchestrator.impact.models": ["Refactoring"],
    "orchestrator.search.symbols": ["search_symbols"],
    "volks.analyst.parsers": [
        "parse_nfrs",
        "parse_project_type",
        "parse_requirements",
        "parse_spec_metadata",
        "parse_technology",
        "parse_user_stories",
    ],
}


def exported_names():
    """Each `__all__`, by module."""
    exported = {}
    for package in PACKAGES:
        for file in sorted((ROOT / package).rglob("*.py")):
            path = file.relative_to(ROOT).with_suffix("")
            if "examples" not in path.parts and re.search(r"^__all__\b", file.read_text("utf-8"), re.MULTILINE):
                module = ".".join(path.parts).removesuffix(".__init__")
                exported[module] = list(importlib.import_module(module).__all__)
    return exported


def of_module(name, names):
    """Leaves out the names that the module lacks."""
    module = importlib.import_module(name)
    listed = getattr(module, "__all__", ())
    parts = {}
    for each in names:
        if hasattr(module, each):
            traits, members = _described(getattr(module, each))
            parts[each] = shape([*traits, "in-__all__"] if each in listed else traits, members)
    return parts


def _described(value):
    if inspect.isclass(value):
        return _of_class(value)
    if inspect.isfunction(inspect.unwrap(value)):
        return _of_function(value)
    return [], {}


def _of_class(cls):
    if issubclass(cls, enum.Enum):
        return ["class"], {name: f"={member.value}" for name, member in cls.__members__.items()}
    traits, parts = ["class"], dict.fromkeys(_attributes(cls), "")
    if issubclass(cls, BaseException):
        traits += [f"caught-as-{base.__name__}" for base in cls.__mro__[1:-2]]
    if issubclass(cls, BaseModel):
        parts["()"] = parts_of(of_schema(cls.model_json_schema()))
    elif inspect.isfunction(cls.__init__) or issubclass(cls, tuple):
        parts["()"] = _parameters(inspect.signature(cls).parameters.values())
    for name, member in _members(cls).items():
        if isinstance(member, classmethod | staticmethod):
            member_traits, member_parts = _of_function(getattr(cls, name))
            parts[name] = shape([*member_traits, "on-the-class"], member_parts)
        elif inspect.isfunction(member):
            parts[name] = shape(*_of_function(member, takes_self=True))
        else:
            parts[name] = ""
    return traits, parts


def _own_bases(cls):
    return [base for base in reversed(cls.__mro__) if base.__module__.partition(".")[0] in PACKAGES]


def _members(cls):
    protocols = ("__call__", "__enter__", "__aenter__", "__iter__", "__len__", "__contains__", "__getitem__")
    members = {}
    for base in _own_bases(cls):
        members |= vars(base)
    members.pop("model_config", None)
    return {name: member for name, member in members.items() if not name.startswith("_") or name in protocols}


def _attributes(cls):
    """Those of an instance, which only the source of a plain class shows."""
    if issubclass(cls, BaseModel | tuple):
        return []
    names = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    for base in _own_bases(cls):
        code = getattr(vars(base).get("__init__"), "__code__", None)
        if code and Path(code.co_filename).is_file():
            names += re.findall(r"\bself\.(\w+)(?=[\w., ]*(?::.*)? = )", inspect.getsource(code))
    return [name for name in names if not name.startswith("_")]


def _of_function(function, *, takes_self=False):
    parameters = list(inspect.signature(function).parameters.values())
    parts = {"()": _parameters(parameters[1:] if takes_self else parameters)}
    if fields := _fields_returned(inspect.signature(function).return_annotation):
        parts["->"] = fields
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    return ["async" if is_async else "sync"], parts


def _parameters(parameters):
    parts = {}
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            parts["*" if parameter.kind is parameter.VAR_POSITIONAL else "**"] = ""
            continue
        traits = [REQUIRED] if parameter.default is parameter.empty else []
        if parameter.kind is not parameter.KEYWORD_ONLY:
            traits.append(f"position-{position}")
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            traits.append("keyword")
        parts[parameter.name] = shape(traits)
    return shape(parts=parts)


def _fields_returned(annotation):
    """A result's fields are relied on even if its class has no public name."""
    if typing.get_args(annotation):
        return functools.reduce(dict.__or__, map(_fields_returned, typing.get_args(annotation)))
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return dict.fromkeys(annotation.model_fields, "")
    if dataclasses.is_dataclass(annotation):
        return {field.name: "" for field in dataclasses.fields(annotation) if not field.name.startswith("_")}
    return dict.fromkeys(getattr(annotation, "_fields", ()), "")
