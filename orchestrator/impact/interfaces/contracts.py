"""A file's interface, as the report shows it."""

from collections.abc import Iterator, Sequence

from orchestrator.impact.models import ClassInterface, FunctionInterface, InterfaceContract
from orchestrator.index import Codebase
from orchestrator.index.records import Parameter, Symbol


def contract(codebase: Codebase, path: str, only: str | None = None) -> InterfaceContract:
    """The public classes and functions that a file defines, or `only` the top-level definition of that name."""
    symbols = codebase.definitions(path)
    chosen = [symbol for symbol in symbols if (symbol.name == only if only else symbol.public and not symbol.parent)]
    return InterfaceContract(
        module_path=path,
        classes=[_class(codebase, symbol) for symbol in chosen if symbol.kind == "class"],
        functions=[_function(symbol) for symbol in chosen if symbol.kind == "function"],
    )


def _class(codebase: Codebase, symbol: Symbol) -> ClassInterface:
    members = {name: it for name, it in codebase.members(symbol.path, symbol.name).items() if not name.startswith("_")}
    return ClassInterface(
        name=symbol.name,
        public_methods=[name for name, member in members.items() if member.kind == "method"],
        attributes=[name for name, member in members.items() if member.kind != "method"],
    )


def _function(symbol: Symbol) -> FunctionInterface:
    return FunctionInterface(name=symbol.name, parameters=list(_names(symbol.parameters)), return_type=symbol.returns)


def _names(parameters: Sequence[Parameter]) -> Iterator[str]:
    stars = {"var_positional": "*", "var_keyword": "**"}
    return (stars.get(parameter.kind, "") + parameter.name for parameter in parameters)
