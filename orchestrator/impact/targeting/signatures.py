"""Which changes of a signature say enough to be made with no model."""

from orchestrator.impact.models import ParameterChange, Refactoring, SignatureChange
from orchestrator.impact.requests.parser import Request
from orchestrator.impact.requests.values import Values
from orchestrator.index import Codebase, Symbol
from orchestrator.index.languages import conventions_of


def exact_change(codebase: Codebase, asked: SignatureChange, request: Request, values: Values) -> Refactoring | None:
    target = asked.target
    conventions = conventions_of(target.path)
    function = codebase.definition(target.path, target.symbol or "")
    if not function or function.kind not in ("function", "method"):
        return None
    if not conventions.is_mechanical("signature", target.symbol, target.parameter):
        return None
    change = None
    if asked.kind in ("add_required", "add_optional") and (values.passed or values.default):
        is_required = asked.kind == "add_required"
        change = ParameterChange(
            kind="add_required" if is_required or not values.default else "add_optional",
            value=values.passed or (values.default if is_required else None),
            default=None if is_required else values.default,
            annotation=values.annotation,
            keyword_only=request.keyword_only,
        )
    elif asked.kind == "reorder" and (order := _order(function, request)):
        change = ParameterChange(kind="reorder", order=order)
    elif asked.kind == "make_keyword_only" or (
        asked.kind == "remove_parameter" and not _is_read(codebase, function, target.parameter or "")
    ):
        change = ParameterChange(kind=asked.kind)
    return Refactoring(kind="signature", target=target, change=change) if change else None


def insert_in_order(codebase: Codebase, refactorings: list[Refactoring], new: Refactoring) -> None:
    """A function's parameters become keyword-only from the last to the first, so that they keep their order."""
    target = new.target
    function = codebase.definition(target.path, target.symbol or "")
    names = [each.name for each in function.parameters] if function else []
    earlier = names[: names.index(target.parameter)] if target.parameter in names else []
    followers = [new.model_copy(update={"target": target.model_copy(update={"parameter": name})}) for name in earlier]
    refactorings.insert(next((at for at, each in enumerate(refactorings) if each in followers), len(refactorings)), new)


def _order(function: Symbol, request: Request) -> list[str]:
    has_receiver = conventions_of(function.path).has_receiver(function)
    names = [each.name for each in function.parameters[has_receiver:] if each.kind.startswith("positional")]
    if not request.order:
        return names[::-1] if len(names) == 2 else []
    order = [*request.order]
    if not set(order) <= set(names) or len(set(order)) < len(order):
        return []
    # "Swap b and a" is the same request as "swap a and b".
    return order[::-1] if len(order) == 2 and order == [name for name in names if name in order] else order


def _is_read(codebase: Codebase, function: Symbol, parameter: str) -> bool:
    """Then the body has to change too."""
    family = [function, *codebase.overrides(function.path, function.name)]
    conventions = conventions_of(function.path)
    return any(conventions.reads_parameter(codebase.read(each.path), each, parameter) for each in family)
