"""The plan for a change that takes a model or a coding agent. Each task costs a call, so there are few."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from orchestrator.impact.cycles import strongly_connected
from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.models import ImpactReport, IntentType, Target
from orchestrator.impact.planner.layout import new_test_path
from orchestrator.impact.planner.schedule import Job, Stages, distribute, file_summary, group_by_cycle
from orchestrator.impact.wording import subject_of
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of, is_source

_IMPERATIVES = """
    add allow avoid cache change check clean convert correct create delete deprecate document drop enable ensure expose
    extract fix handle implement improve include introduce keep let limit log make merge move optimise optimize prevent
    raise reduce refactor reject remove rename replace retry return rewrite round set show simplify skip sort speed
    split stop support swap switch update use validate write adapt give migrate test
"""
_ONLY_TESTS = re.compile(
    r"(?i)(?:add|write) (?:[\w-]+ ){0,2}tests?(?: cases?)? (?:for|of|that|to|covering) (?!.*\band fix).*"
)
_HINTS = 6
_VERBS = {IntentType.BUGFIX: "Fix", IntentType.REFACTOR: "Refactor"}


def change_stages(
    codebase: Codebase, report: ImpactReport, edited: Sequence[str], callers: Sequence[str], max_tasks: int
) -> Stages:
    """`edited` may hold files that do not exist yet. `callers` must follow an interface that changes."""
    paths = list(dict.fromkeys([*edited, *callers]))
    tests = [path for path in paths if belongs_to_tests(codebase, path)]
    code = [path for path in paths if path not in tests]
    testing = _testing(codebase, report, [path for path in edited if path in code], tests)
    if testing and asks_only_for_tests(report.intent):
        return [[replace(testing[0], description=_describe(report, testing[0].files, alone=True))]]
    groups = group_by_cycle(code, strongly_connected(codebase, code))
    own = [group for group in groups if set(group) & set(edited)]
    following = [group for group in groups if group not in own]
    room = max_tasks - len(testing)
    if following:
        files = [path for group in own for path in group]
        changed = report.breaking_changes[0].entity if report.breaking_changes else file_summary(files)
        adapting = parallel_edits(
            following, room - 1, lambda own, _: f"Adapt {file_summary(own)} to the change of {changed}"
        )
        first = Job(_describe(report, files, alone=True), files, "U:Ar" if len(adapting) > 1 else "U:Cd")
        return [[first] if files else [], adapting, testing]

    shared = _shared_interface(codebase, own) if report.classification.type is IntentType.FEATURE and room > 2 else []
    settling = [Job(f"Settle the interface of {file_summary(shared)}", shared, "U:Ar")] if shared else []
    coding = parallel_edits(own, room - len(settling), lambda files, alone: _describe(report, files, alone=alone))
    return [settling, coding, testing]


def asks_only_for_tests(intent: str) -> bool:
    return _ONLY_TESTS.fullmatch(subject_of(intent)) is not None


def lead_stages(report: ImpactReport, files: Sequence[str]) -> Stages:
    """One task that is free to go wherever the change leads."""
    subject = subject_of(report.intent)
    hints = [f"{Target(path=each.path, symbol=each.symbol)} ({each.reason})" for each in report.candidates[:_HINTS]]
    return [[Job(subject, files, "U:Cd", hints=hints, lead=True)]]


def parallel_edits(
    groups: Sequence[Sequence[str]], limit: int, describe: Callable[[list[str], bool], str]
) -> list[Job]:
    """At most `limit` jobs. `describe` is given a job's files, and whether it is the only job."""
    shares = distribute(groups, (), limit)
    return [Job(describe(files, len(shares) == 1), files, agent) for files, agent in shares]


def is_imperative(sentence: str) -> bool:
    return sentence.partition(" ")[0].lower() in _IMPERATIVES.split()


def _describe(report: ImpactReport, files: Sequence[str], *, alone: bool) -> str:
    subject = subject_of(report.intent)
    if alone and is_imperative(subject):
        return subject[0].upper() + subject[1:]
    return f"{_VERBS.get(report.classification.type, 'Update')} {file_summary(files)}: {subject}"


def _testing(codebase: Codebase, report: ImpactReport, code: Sequence[str], tests: Sequence[str]) -> list[Job]:
    """One task: the tests that are named or that break, else the most relevant file, else a new one."""
    sources = [path for path in code if is_source(path)]
    if not code and tests:
        return [Job(_describe(report, tests, alone=True), tests, "U:Qa")]
    if not tests and not sources:
        return []
    new = [path for path in sources if path not in codebase.files]
    relevant = [] if new else _same_name_first(report, sources)[:1]
    tested = new or [target.symbol for target in report.targets if target.symbol] or sources or code
    files = tests or relevant or [new_test_path(codebase, (new or sources)[0])]
    return [Job(f"Test the change to {file_summary(tested)}", files, "U:Qa")]


def _same_name_first(report: ImpactReport, sources: Sequence[str]) -> list[str]:
    """New tests of gate.py belong in test_gate.py, even if another file runs more of it."""
    stems = {PurePosixPath(path).stem for path in sources}
    certain = [test.path for test in report.tests if test.certainty == "certain"]
    tested = {path: re.sub(conventions_of(path).test_affix, "", PurePosixPath(path).stem) for path in certain}
    same_name = [path for path in certain if tested[path] in stems]
    return same_name + [test.path for test in report.tests]


def _shared_interface(codebase: Codebase, groups: Sequence[Sequence[str]]) -> list[str]:
    """The files that another task's files import, or will import because they are new."""
    if len(groups) < 2:
        return []
    group_of = {path: at for at, group in enumerate(groups) for path in group if is_source(path)}
    existing = [path for path in group_of if path in codebase.files]
    imported = {
        edge.target
        for edge in codebase.imports(*existing)
        if edge.target in group_of and group_of[edge.target] != group_of[edge.path]
    }
    is_code_shared = len(set(group_of.values())) > 1
    shared = {group_of[path] for path in group_of if path in imported or (path not in existing and is_code_shared)}
    return [path for at in sorted(shared) for path in groups[at]]
