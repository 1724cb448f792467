"""The calls of a function or method, as nodes that can be edited."""

import ast
from typing import NamedTuple

from orchestrator.index import Symbol
from orchestrator.languages.python.names.symbols import is_special
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.namesakes.evidence import Evidence
from orchestrator.languages.python.refactorings.namesakes.owners import Owners
from orchestrator.languages.python.refactorings.namesakes.tokens import ACCESSED, Tokens, places

_NOT_USES = ("definition", "import", "export", "override", "annotation")


class CallSite(NamedTuple):
    file: PythonFile
    offset: int
    call: ast.Call | None
    is_bound: bool
    """The language supplies the first parameter."""
    meant: tuple[Symbol, ...] = ()
    """The members of the family that the index resolves it to."""

    @property
    def place(self) -> tuple[str, int]:
        return self.file.path, self.file.line_of(self.offset)

    def is_in(self, symbol: Symbol) -> bool:
        path, line = self.place
        return path == symbol.path and symbol.start_line <= line <= symbol.end_line


def uses_of(draft: PythonFileDraft, family: list[Symbol]) -> list[CallSite]:
    """Innermost first. Those that are settled on evidence, and those that stay in doubt, are reported."""
    found: dict[tuple[str, int], CallSite] = {}
    mentions = [(each, mention) for each in family for mention in draft.codebase.mentions(each.path, each.name)]
    for member, mention in mentions:
        if mention.certainty == "certain" and mention.kind not in _NOT_USES:
            file = draft.file(mention.path)
            use = _use(file, file.at(mention), bool(mention.call and mention.call.bound))
            earlier = found.get((file.path, use.offset), use)
            found[file.path, use.offset] = use._replace(meant=(*earlier.meant, member))
    name = family[0].short_name
    if family[0].parent and not is_special(name):
        _add_settled(draft, family, found)
    else:
        doubtful = [(each.path, each.line) for _, each in mentions if each.certainty == "possible"]
        draft.report_left(f"These may use {family[0].name}, and were left", doubtful)
    return sorted(found.values(), key=lambda use: (use.file.path, len(use.file.source(use.call)) if use.call else 0))


def _add_settled(draft: PythonFileDraft, family: list[Symbol], found: dict[tuple[str, int], CallSite]) -> None:
    name = family[0].short_name
    tokens = Tokens(draft, name)
    evidence = Evidence(name, Owners(tokens.evaluator, name), tokens.libraries, lambda _: "stays as it is")
    settlement = evidence.settle(frozenset(family), tokens.accesses(tokens.code_files(ACCESSED)), [])
    for reason, accesses in settlement.edits.items():
        fresh = [each for each in accesses if (each.path, tokens.offset(each)) not in found]
        for access in fresh:
            is_bound = "staticmethod" not in family[0].decorators
            found[access.path, tokens.offset(access)] = _use(draft.file(access.path), tokens.offset(access), is_bound)
        draft.report("EDITED_ON_EVIDENCE", f"These were taken to mean {family[0].name} because {reason}", places(fresh))
    for obstacle, accesses in settlement.left.items():
        left = [each for each in accesses if (each.path, tokens.offset(each)) not in found]
        draft.report_left(f"These may use {family[0].name}, and were left because {obstacle}", places(left))


def _use(file: PythonFile, offset: int, is_bound: bool) -> CallSite:
    node = file.node_at(offset)
    user = file.parents.get(node) if node else None
    return CallSite(file, offset, user if isinstance(user, ast.Call) and user.func is node else None, is_bound)
