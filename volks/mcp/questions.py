"""The tools that only read. Each call sees the files as they are at that moment."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from orchestrator.changes.rehearsal import refusal
from orchestrator.errors import InputError, NotIndexedError, VolksError
from orchestrator.impact import ImpactAnalyzer, ImpactReport
from orchestrator.impact.check.checker import DiffChecker
from orchestrator.impact.commands import command_for_tests
from orchestrator.impact.models import AffectedFile, BreakingChange, Candidate, ChosenTest, Target
from orchestrator.impact.requests import Reference
from orchestrator.impact.requests.words import plainly_spelled
from orchestrator.impact.targeting import lookup
from orchestrator.impact.tests import choose_tests
from orchestrator.impact.traces.current import observed_calls
from orchestrator.index import Codebase, Location
from orchestrator.index.records import Use
from orchestrator.index.watching import WatchedFolder
from orchestrator.search.vector import Ranker
from volks.agent.graph import graph_for
from volks.client.search import checked_query, describe_result, search_repository
from volks.config.settings import Settings, analysis_context
from volks.mcp.answer import DEFAULT_TOKENS, fit

MaxTokens = Annotated[int, Field(ge=300, le=100_000, description="Raise it to see what was left out.")]
Name = Annotated[
    str, Field(max_length=1_000, description="A path, a name, a dotted name, path::Class.method or path:line.")
]

_FIRST_TESTS = 5
_NAMES_SHOWN = 20


class Questions:
    def __init__(self, settings: Settings, folder: str = "") -> None:
        self._settings, self._folder = settings, folder
        self._analyzer = ImpactAnalyzer(WatchedFolder(settings.repo), graph_for(settings), refusal=refusal)
        self._index = self._analyzer.index
        self._checker = DiffChecker(settings.repo, self._index)

    def warm_up(self) -> None:
        """Indexes ahead of the first question, which reports whatever fails here."""
        with suppress(VolksError, OSError), self._index.current():
            self._analyzer.analyze_intent("warm the index")

    def analyze_intent(self, intent: str, target: Name | None = None, max_tokens: MaxTokens = DEFAULT_TOKENS) -> str:
        """Before editing: where a change or bug report leads, what depends on it, what breaks, and what to test."""
        context = analysis_context(self._settings) | {"target": target, "folder": self._folder}
        report = self._analyzer.analyze_intent(intent, context)
        kind = report.classification
        targets = ", ".join(map(str, report.targets)) or "unknown"
        headline = (
            f"{kind.type} (confidence {kind.confidence:.2f}), severity {report.scope.severity}. Target: {targets}"
        )
        places = [_place(each) for each in report.candidates]
        tasks = [f"{task.task_id} {task.description}" for task in report.plan.ordered_tasks]
        sections = {"Unsure": [report.unsure] if report.unsure else [], "Likeliest places": places}
        return fit(headline, sections | _consequences(report) | {"Plan": tasks}, max_tokens)

    def find_users(self, symbol: Name, max_tokens: MaxTokens = DEFAULT_TOKENS) -> str:
        """The lines that use a function, class, method or constant, or import a file. Namesakes are told apart."""
        with self._index.current() as codebase:
            target = _resolve(codebase, symbol)
            if not codebase.files[target.path].language:
                return fit(f"The users of {target.path} are unknown: its language is not indexed.", {}, max_tokens)
            uses = codebase.uses(target.path, target.symbol) if target.symbol else _imports(codebase, target.path)
            uses += codebase.uses_through_bases(target.path, target.symbol) if target.symbol else []
            calls = observed_calls(codebase, [Location(target.path, target.symbol)]) if target.symbol else []
        resolved = {(use.path, use.line) for use in uses if use.certainty == "certain"}
        observed = {(call.path, call.line): call.owner for call in calls if (call.path, call.line) not in resolved}
        uses = [use for use in uses if (use.path, use.line) not in observed]
        found: dict[str, list[str]] = {"certain": [], "possible": []}
        for use in sorted(uses, key=lambda use: (codebase.files[use.path].is_test, use.kind == "import")):
            found[use.certainty].append(f"{use.path}:{use.line} {use.kind}{f' in {use.owner}' if use.owner else ''}")
        paths = {use.path for use in uses} | {path for path, _ in observed}
        headline = f"{target}: {len(uses) + len(observed)} uses in {len(paths)} files."
        sections = {
            "Certain": found["certain"],
            "Observed, when the tests were traced": [
                f"{path}:{line} call{f' in {owner}' if owner else ''}" for (path, line), owner in observed.items()
            ],
            "Possible, where the receiver's type is unknown": found["possible"],
        }
        return fit(headline, sections | {"Warnings": [each.message for each in codebase.warnings]}, max_tokens)

    def choose_tests(
        self,
        changed: Annotated[list[Name], Field(min_length=1, max_length=200)],
        max_tokens: MaxTokens = DEFAULT_TOKENS,
    ) -> str:
        """The test files that reach these files, folders or symbols, most relevant first."""
        with self._index.current() as codebase:
            targets, unknown = _resolve_all(codebase, changed)
            tests = choose_tests(codebase, targets)
            command = command_for_tests(codebase, tests[:_FIRST_TESTS])
        which = f"The first {_FIRST_TESTS}" if len(tests) > _FIRST_TESTS else "Run them"
        headline = f"{len(tests)} test files. {f'{which}: {command}' if command else ''}"
        return fit(headline, {"Not covered by this answer": unknown, "Tests": _tests(tests)}, max_tokens)

    def check_diff(self, base: str = "HEAD", max_tokens: MaxTokens = DEFAULT_TOKENS) -> str:
        """After editing: whether the working tree's changes since `base` break callers, and which tests to run."""
        report = self._checker.check(base, policy=self._settings.check)
        verdict = "Compatible" if report.compatibility.is_compatible else "BREAKING"
        headline = f"{verdict}. Changed definitions and files: {len(report.targets)}."
        return fit(headline, _consequences(report), max_tokens)

    def search(self, query: str, max_tokens: MaxTokens = DEFAULT_TOKENS) -> str:
        """Finds symbols by keywords, and also earlier intents, requirements and a site's projects."""
        results = search_repository(
            checked_query(query), self._settings, self._index, Ranker(), limit=max_tokens // 100
        )
        headline = "The best matches, by keyword." if results else "Nothing matches."
        return fit(headline, {"Results": [describe_result(result) for result in results]}, max_tokens)

    def close(self) -> None:
        self._checker.close()


def _resolve_all(codebase: Codebase, names: Sequence[str]) -> tuple[list[Target], list[str]]:
    """The targets, and why the tests of some names are unknown. Agents pass whole lists of changed files."""
    targets: list[Target] = []
    unknown: list[str] = []
    for name in map(_bare, names):
        folder = lookup.files_in_folder(codebase, name) if "/" in name else []
        try:
            targets += [Target(path=path) for path in folder] or [_resolve(codebase, name)]
        except InputError as error:
            deleted = isinstance(error, NotIndexedError) and lookup.is_path(name)
            unknown.append(f"{error}{'. If you deleted it, check_diff gives its tests' if deleted else ''}")
    if not targets:
        raise InputError("\n".join(unknown[:_NAMES_SHOWN]))
    unread = [target.path for target in targets if not codebase.files[target.path].language]
    return targets, [*unknown, *(f"{path}: its language is not indexed, so tests may be missed" for path in unread)]


def _resolve(codebase: Codebase, name: str) -> Target:
    if not (name := _bare(name)):
        raise InputError("Name a file or a symbol")
    if place := re.fullmatch(r"(.+):(\d+)", name):
        return _defined_at(codebase, _resolve(codebase, place[1]).path, int(place[2]))
    files = [Target(path=path) for path in lookup.find_files(codebase, name)]
    targets = files if lookup.is_path(name) else lookup.find(codebase, Reference(name)) or files
    if len(targets) > 1:
        raise InputError(
            f"{name} could be any of {len(targets)}; name one: {', '.join(map(str, targets[:_NAMES_SHOWN]))}"
        )
    if not targets:
        close = ", ".join(lookup.close_matches(codebase, name)) or "none"
        raise NotIndexedError(f"{name} is not in the repository. Close matches: {close}", "ERR-003")
    return targets[0]


def _bare(name: str) -> str:
    name = plainly_spelled(name.strip().strip("`").removesuffix("()").removeprefix("./"))
    return name if lookup.is_path(name) else name.replace("#", ".")


def _defined_at(codebase: Codebase, path: str, line: int) -> Target:
    """The innermost definition, for the places that `search` and `find_users` give."""
    around = [each for each in codebase.definitions(path) if each.start_line <= line <= each.end_line]
    if not around:
        raise InputError(f"Line {line} of {path} is in no definition")
    return Target(path=path, symbol=max(around, key=lambda each: each.start_line).name)


def _imports(codebase: Codebase, path: str) -> list[Use]:
    return [Use(each.path, each.line, "import", each.certainty, None) for each in codebase.importers(path)]


def _consequences(report: ImpactReport) -> dict[str, Sequence[str]]:
    return {
        "Breaking changes": [_break(change) for change in report.breaking_changes],
        "Warnings": [f"{warning.code} {warning.message}" for warning in report.warnings],
        "Affected files": [_affected(file) for file in report.files if file.hops],
        "Tests": _tests(report.tests),
    }


def _break(change: BreakingChange) -> str:
    sites = ", ".join(f"{site.path}:{site.line}" for site in change.call_sites[:3])
    callers = f" Breaks {change.uses_in_words()}, such as {sites}." if sites else ""
    return f"{change.type} {change.path}::{change.entity}.{callers} {change.migration}"


def _affected(file: AffectedFile) -> str:
    doubt = " (possible)" if file.certainty == "possible" else ""
    return f"{file.severity} {file.path}{doubt}: {file.reason}"


def _tests(tests: Sequence[ChosenTest]) -> list[str]:
    return [f"{test.path}: {test.reason}" for test in tests]


def _place(candidate: Candidate) -> str:
    return f"{Target(path=candidate.path, symbol=candidate.symbol)} ({candidate.score:.2f}) {candidate.reason}"
