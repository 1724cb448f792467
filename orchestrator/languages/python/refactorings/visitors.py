"""Methods that are found by the name of a class, as a visitor finds `visit_Call` for a `Call`."""

import re
from collections.abc import Iterator

from orchestrator.errors import Notice, NoticeKind
from orchestrator.index import Codebase, Symbol
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.refactorings.file import PythonFileDraft
from orchestrator.languages.python.refactorings.members import MemberRename
from orchestrator.languages.python.suffixes import has_code

# A prefix that is joined to a name by an f-string, `format`, `%` or `+`.
_JOINED = re.compile(r"""["'](?P<prefix>\w+)(?:\{|%s|["']\s*\+)(?=(?P<rest>.*))""")
_NAME_IN_A_VARIABLE = re.compile(r"^[ \t]*(\w+) = (.*\.__name__\b.*)", re.MULTILINE)


def rename_visitors(draft: PythonFileDraft, visited: Symbol, new: str) -> None:
    codebase = draft.codebase
    for place, old_method, new_method in _computed_names(codebase, visited.name, new):
        for member in filter(lambda each: has_code(each.path), codebase.members_named(old_method)):
            if (member.path, member.name, new_method) in draft.renamed:
                continue
            if _may_serve_another(codebase, member, visited):
                what = f"{place} may look for {new_method} now. This was left, since it may be for another class"
                draft.report_left(what, [(member.path, member.line)])
                continue
            renamed = MemberRename(draft, member, new_method).apply()
            draft.renamed.update((each.path, each.name, new_method) for each in renamed)
            message = f"{member.name} had to be renamed with {visited.name}: {place} finds it by the class's name"
            draft.notices.append(Notice(code="RENAMED_TOO", message=message, kind=NoticeKind.RENAMED_TOO))


def _computed_names(codebase: Codebase, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    """Each line that builds a name from a class's, with what it gives for the old name and for the new."""
    for path in filter(has_code, codebase.files_holding(".__name__")):
        text = codebase.read_text(path)
        variables = dict(_NAME_IN_A_VARIABLE.findall(text))
        for found in _JOINED.finditer(text):
            joined = " ".join([found["rest"], *(variables.get(word, "") for word in re.findall(r"\w+", found["rest"]))])
            if ".__name__" not in joined:
                continue
            before, after = (old.lower(), new.lower()) if ".lower()" in joined else (old, new)
            line = text.count("\n", 0, found.start()) + 1
            if before != after:
                yield f"{path}:{line}", found["prefix"] + before, found["prefix"] + after


def _may_serve_another(codebase: Codebase, member: Symbol, visited: Symbol) -> bool:
    """A namesake in the repository, or one that a library's visitor knows, such as `ast.Call`."""
    if sum(each.kind == "class" for each in codebase.named(visited.name)) > 1:
        return True
    evaluator = FlowEvaluator(codebase)
    return evaluator.classes.lineage(member.path, member.parent or "").has_outside_base
