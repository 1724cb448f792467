"""What "change a to b" and "use b instead of a" can mean without a model."""

import builtins
import collections
import enum
import typing

from orchestrator.impact.models import Target
from orchestrator.impact.targeting.lookup import is_written_in
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of


def is_new_name(codebase: Codebase, target: Target, name: str) -> bool:
    """Of a variable, "change it to x" is about its value. And in "change a to async", the word is no name."""
    symbol = codebase.definition(target.path, target.symbol or "")
    if not symbol or symbol.kind not in ("function", "method", "class"):
        return False
    if any(hasattr(module, name) for module in (builtins, collections, enum, typing)):  # "change Point to NamedTuple"
        return False
    looks_like_code = "_" in name or not (name.islower() or name.isupper())
    return (
        looks_like_code
        and conventions_of(target.path).is_name(name)
        and not is_written_in(codebase, name, [target.path])
    )


def can_replace(codebase: Codebase, target: Target, other: Target) -> bool:
    """A function by another, or a method by another of the same class."""
    old, new = (codebase.definition(each.path, each.symbol or "") for each in (target, other))
    if not old or not new or old == new or not conventions_of(old.path).is_mechanical("replace", old.name, None):
        return False
    if old.kind == new.kind == "method":
        return codebase.members(old.path, old.parent or "").get(new.short_name) == new
    return old.kind == new.kind == "function" and codebase.files[old.path].language == codebase.files[new.path].language
