"""A class may implement an interface without saying so: it is enough to have the members."""

from orchestrator.index import Codebase, Symbol
from orchestrator.languages.typescript.constants import CONSTRUCTOR

_MIN_METHODS = 2
"""With fewer, or with fields alone, types are often alike by chance."""


def structural_relatives(codebase: Codebase, method: Symbol) -> list[Symbol]:
    """The methods of its name in the interfaces that its class fits, or in the classes that fit its interface."""
    namesakes = codebase.members_named(method.short_name) if method.kind == "method" else []
    methods = [each for each in namesakes if each.kind == "method" and each != method]
    return [each for each in methods if _implements(codebase, method, each) or _implements(codebase, each, method)]


def _implements(codebase: Codebase, method: Symbol, declared: Symbol) -> bool:
    holder, interface = (codebase.definition(each.path, each.parent or "") for each in (method, declared))
    if not holder or not interface or _is_interface(holder) or not _is_interface(interface):
        return False
    members = codebase.members(interface.path, interface.name).values()
    required = [each for each in members if "optional" not in each.decorators and each.short_name != CONSTRUCTOR]
    if sum(member.kind == "method" for member in required) < _MIN_METHODS:
        return False
    offered = codebase.members(holder.path, holder.name)
    return all(member.short_name in offered and _fits(offered[member.short_name], member) for member in required)


def _fits(member: Symbol, declared: Symbol) -> bool:
    """It is as visible, and needs no argument that the interface's callers leave out."""
    needed = [each for each in member.parameters if each.default is None and each.kind != "var_positional"]
    is_alike = ({"static", "private"} & {*member.decorators}) == ({"static", "private"} & {*declared.decorators})
    return is_alike and (declared.kind != "method" or len(needed) <= len(declared.parameters))


def _is_interface(symbol: Symbol) -> bool:
    return not {"interface", "type"}.isdisjoint(symbol.decorators)
