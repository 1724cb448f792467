"""The warnings of an impact report."""

import re
from collections.abc import Sequence

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.models import (
    BreakingChange,
    BreakingType,
    IntentClassification,
    IntentType,
    ParallelPlan,
    Target,
)
from orchestrator.impact.targeting import lookup
from orchestrator.impact.wording import listed
from orchestrator.index import Codebase
from orchestrator.index.languages import all_conventions, conventions_of

LOW_CONFIDENCE = 0.5
NOTHING_MATCHES = Notice(
    code="ERR-003", message="Module not indexed: nothing in the repository matches. Name a file, or give --target."
)
NO_TESTS = Notice(
    code="ERR-012", message="No tests found: nothing that exists would check this change.", kind=NoticeKind.NO_TESTS
)
_SCRIPT_FOLDERS = ("bin/", "script/", "scripts/", "tools/")


def doubts_about(classification: IntentClassification) -> list[Notice]:
    if classification.confidence >= LOW_CONFIDENCE:
        return []
    message = f"LOW_CONFIDENCE: {classification.type} is only {classification.confidence:.0%} likely. Review it."
    notices = [Notice(code="ERR-005", message=message)]
    if classification.type is IntentType.FEATURE:
        notices.append(Notice(code="ERR-015", message="No type of intent fits well, so it is taken as a FEATURE."))
    return notices


def unknown_dependents(codebase: Codebase, targets: Sequence[Target]) -> list[Notice]:
    paths = [path for path in dict.fromkeys(t.path for t in targets) if codebase.files[path].language is None]
    message = f"What depends on {listed(paths)} is unknown: Volks does not read this kind of file."
    messages = [message] if paths else []
    if users := _unread_users(codebase, [target for target in targets if target.path not in paths]):
        messages.append(f"{listed(users)} may use what changes, but Volks does not read this kind of file.")
    return [Notice(code="UNSUPPORTED", message=message, kind=NoticeKind.UNKNOWN_DEPENDENTS) for message in messages]


def _is_script(codebase: Codebase, path: str) -> bool:
    """Code in a language that Volks reads, in a file without a suffix."""
    interpreters = "|".join(each.interpreter for each in all_conventions() if each.interpreter)
    return "." not in path and re.match(rf"#!.*(?:{interpreters})", codebase.read_text(path)) is not None


def _unread_users(codebase: Codebase, targets: Sequence[Target]) -> list[str]:
    """Files such as Vue components, in which a target's name is written."""
    suffixes = tuple({suffix for target in targets for suffix in conventions_of(target.path).embedded_in})
    unread = [
        path
        for path, file in codebase.files.items()
        if (path.endswith(suffixes) or (path.startswith(_SCRIPT_FOLDERS) and _is_script(codebase, path)))
        and file.digest
    ]
    names = {lookup.last_part(it.symbol or codebase.module_name(it.path)).rpartition("/")[2] for it in targets}
    texts = ((path, codebase.read_text(path)) for path in unread)
    likely = ((path, name) for path, text in texts for name in names if name in text)
    return sorted({path for path, name in likely if lookup.is_written_in(codebase, name, [path])})


def cycles_found(cycles: Sequence[Sequence[str]]) -> list[Notice]:
    if not cycles:
        return []
    loops = [" -> ".join([*cycle, cycle[0]]) for cycle in cycles]
    message = f"Circular dependency: {listed(loops, 1)}. Move what these files share into a module of its own."
    return [Notice(code="ERR-006", message=message)]


def callers_break(changes: Sequence[BreakingChange]) -> list[Notice]:
    failing = [change for change in changes if not change.excuse]
    changed = list(dict.fromkeys(each.entity for each in failing if each.type is not BreakingType.BROKEN_USE))
    misused = list(dict.fromkeys(each.entity for each in failing if each.type is BreakingType.BROKEN_USE))
    sentences = [f"Changing {listed(changed)} breaks callers."] if changed else []
    sentences += [f"A new use of {listed(misused)} cannot work."] if misused else []
    message = " ".join(sentences)
    return [Notice(code="ERR-007", message=message, kind=NoticeKind.CALLERS_BREAK)]


def about_plan(plan: ParallelPlan) -> list[Notice]:
    message = f"No tasks can run in parallel. {plan.sequential_reason}."
    return [Notice(code="ERR-008", message=message, kind=NoticeKind.NOTHING_PARALLEL)] if plan.sequential_reason else []
