"""Tries refactorings out, so that no report shows a plan that a run would refuse."""

from collections.abc import Sequence

from orchestrator.errors import ChangeError
from orchestrator.impact.models import Refactoring
from orchestrator.impact.targeting.lookup import is_written_in
from orchestrator.index import Codebase


def refusal(codebase: Codebase, refactorings: Sequence[Refactoring]) -> str | None:
    if all(_is_plain_rename(codebase, each) for each in refactorings):
        return None
    from orchestrator.changes.refactorings import refactor

    try:
        refactor(codebase, refactorings)
    except ChangeError as error:
        return str(error)
    return None


def _is_plain_rename(codebase: Codebase, refactoring: Refactoring) -> bool:
    """To an ordinary name that none of the files concerned has. Trying it would parse every user, and find nothing."""
    target, new = refactoring.target, refactoring.to or ""
    symbol = codebase.definition(target.path, target.symbol or "")
    if refactoring.kind != "rename" or refactoring.deprecate or target.parameter or not symbol:
        return False
    old = symbol.short_name
    is_alike = (
        new.isascii() and not old.endswith("__") and not new.startswith("_") and new[0].isupper() == old[0].isupper()
    )
    family = [symbol, *codebase.overrides(symbol.path, symbol.name)]
    is_marked = any("override" in decorator for member in family for decorator in member.decorators)
    if not is_alike or is_marked or symbol.path in codebase.unparsed or codebase.named(new):
        return False
    users = {use.path for member in family for use in codebase.uses(member.path, member.name)}
    importers = {each.path for each in codebase.importers(symbol.path)}
    return not is_written_in(codebase, new, {symbol.path} | users | importers)
