"""The uses of a top-level name that the index cannot see: in examples, and on a module that is passed around."""

import builtins

from orchestrator.index import Location, Symbol
from orchestrator.languages.python.refactorings.file import PythonFileDraft
from orchestrator.languages.python.refactorings.namesakes.leftovers import report_leftovers
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens


def rename_unresolved(draft: PythonFileDraft, family: list[Symbol], new: str) -> None:
    """Call it after the resolved tokens are edited."""
    codebase, old = draft.codebase, family[0].name
    tokens, meant = Tokens(draft, old), {Location(each.path, each.name) for each in family}
    is_only_owner = len(codebase.named(old)) == len(family) and not hasattr(builtins, old)
    for examples in tokens.examples:
        for offset in examples.variables(meant, or_unbound=is_only_owner):
            examples.host.replace_word(offset, old, new)
    accesses = tokens.loose_accesses
    reaching = [access for access in accesses if access.reached & meant]
    unknown = [access for access in accesses if access.is_open and not access.reached]
    tokens.rename(
        (each for each in reaching if each.reached <= meant and not tokens.libraries.arriving(each, old)),
        new,
        "its module was followed to these lines",
    )
    if is_only_owner:
        alone = (each for each in unknown if not tokens.libraries.owner(each, old, is_data=False))
        tokens.rename(alone, new, "nothing else in the repository or its libraries has that name")
    report_leftovers(tokens, meant)
