"""U:Qa's half of the gate: runs the tests and the project's checks, and says what they prove."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from orchestrator.changes.governance import Decision, GovernanceEngine, refusals
from orchestrator.errors import InputError, Notice
from orchestrator.execution.commands import Command, Finished
from orchestrator.index.conventions import Suite
from orchestrator.index.languages import conventions_of, is_source
from orchestrator.testing.cache import ResultCache
from orchestrator.testing.checkouts import Checkouts, LanguageVariables
from orchestrator.testing.checks import new_findings, run_tool
from orchestrator.testing.comparison import Findings, SuiteComparison
from orchestrator.testing.compilation import Compiled, Compiler, builds_for
from orchestrator.testing.coverage import Coverage
from orchestrator.testing.diff.reach import CodeChange
from orchestrator.testing.diff.roles import Role
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.language import Build, testing_of
from orchestrator.testing.proof import MOST_TESTS_KEPT, conclude, unknown_lines
from orchestrator.testing.required import files_with, is_full_name
from orchestrator.testing.results import Results, Selection, file_of
from orchestrator.testing.runner import Runner
from orchestrator.testing.runs import SuiteRuns
from orchestrator.text import counted, decode_text
from orchestrator.vcs.workspace import Workspace
from volks.agent.traces import has_trace, update_trace
from volks.agent.workspaces import preparation_for
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.gate import TestsChecked, Verify
from volks.qa.suites import Choice, choose, files_named_by

_OUTPUT_KEPT = 12_000
_EDITS_KEPT = 50
_FILES_FOR_PROOF = 5
_EXAMPLES = 5


def check_tests(
    request: Verify, patches: list[bytes], workspace: Workspace, settings: Settings, stop: threading.Event
) -> TestsChecked:
    trees = Trees(workspace, workspace.apply(patches), files_named_by(settings))
    return Verification(request, trees, settings, stop).run()


class Verification:
    def __init__(self, request: Verify, trees: Trees, settings: Settings, stop: threading.Event) -> None:
        self._request, self._trees, self._settings, self._stop = request, trees, settings, stop
        self._code = CodeChange(trees)
        self._preparation = preparation_for(settings, request.source, settings.test_timeout)
        self._variables = LanguageVariables(trees.changed, trees.paths)
        self._found: list[Findings] = []
        self._compiled = Compiled()
        """Of the build that the change breaks, if any."""
        self._decisions: list[Decision] = []
        self._warnings: list[Notice] = []
        self._doubts: list[str] = []
        """Why a new failure could have gone unseen."""

    def run(self) -> TestsChecked:
        started, request = time.monotonic(), self._request
        choice = choose(request, self._trees, lambda: self._checkout, self._settings)
        if not choice.has_command:
            self._doubts.append("no test command was found; give one with --test-command")
        elif choice.left_out:
            what = "of the test files that reach the change had no command for their language"
            self._doubts.append(_count_with_examples(choice.left_out, what))
        commands = [Command.parse(suite.command) for suite, _ in choice.suites]
        checkouts = Checkouts(self._trees.workspace, request.source.repository, self._preparation, commands, self._stop)
        error, findings = None, []
        try:
            findings = self._compile(checkouts) or self._test_and_check(choice, checkouts)
        except InputError as problem:
            error = str(problem)
        checked = self._report(error, findings)
        ran = {
            "command": " && ".join(str(suite) for suite, _ in choice.suites) or None,
            "test_files": [path for _, selection in choice.suites for path in selection.files or ()],
            "seconds": round(time.monotonic() - started, 1),
        }
        return checked.model_copy(update=ran)

    @cached_property
    def _checkout(self) -> Path:
        """Of the branch, to read and not to run in."""
        return self._trees.workspace.checkout(self._trees.branch, self._request.source.repository)

    @property
    def _coverages(self) -> list[Coverage]:
        return [found.branch.coverage for found in self._found if found.branch.coverage]

    def _warn(self, code: str, message: str) -> None:
        self._warnings.append(Notice(code=code, message=message))

    def _permit(self, command: Command) -> None:
        """Raises `InputError` if governance refuses it, or the setup command."""
        governance = GovernanceEngine(self._settings.governance)
        commands = filter(None, (command, self._preparation.setup))
        decisions = [governance.execute_command(list(each.arguments)) for each in commands]
        self._decisions += decisions
        if refused := refusals(decisions):
            raise InputError(refused)

    def _compile(self, checkouts: Checkouts) -> list[str]:
        """The errors that the change adds."""
        by_count = not self._request.guard_tests
        compiler = Compiler(self._trees, checkouts, self._preparation, self._variables, self._stop, by_count)
        for build, has_changed_code in builds_for(self._trees).items():
            compiled = self._run_build(compiler, build)
            if compiled.new_errors:
                self._compiled = compiled
                return compiled.new_errors
            if compiled.old_error:
                message = f"the base commit does not compile either: {compiled.old_error}"
                self._warn("OLD_FAILURES", _sentence(message))
            elif compiled.problem:
                message = f"{build.command} did not show whether the change compiles: {compiled.problem}"
                self._warn("NOT_RUN", message)
            # A test command that the user gave may build the project in a way that Volks does not know.
            if compiled.is_in_doubt or (compiled.problem and has_changed_code and not self._settings.test_command):
                self._doubts.insert(0, message)
        return []

    def _run_build(self, compiler: Compiler, build: Build) -> Compiled:
        """It gets the variables of the user's test command, which may choose a toolchain or its options."""
        given = self._settings.test_command
        command = replace(Command.parse(build.command), variables=Command.parse(given).variables if given else {})
        try:
            self._permit(command)
            return compiler.compare(build, command)
        except InputError as error:
            return Compiled(problem=str(error))

    def _test_and_check(self, choice: Choice, checkouts: Checkouts) -> list[str]:
        """The checks' new findings."""
        for suite, selection in choice.suites:
            self._run_suite(suite, selection, checkouts, is_essential=bool(suite.files) or len(choice.suites) == 1)
        return [line for command in self._settings.check_commands for line in self._run_check(command)]

    def _run_suite(self, suite: Suite, selection: Selection, checkouts: Checkouts, *, is_essential: bool) -> None:
        request, settings = self._request, self._settings
        command = Command.parse(suite.command)
        runner = Runner(command, self._preparation, self._variables, suite.folder, settings.junit_xml)
        self._permit(runner.command)
        keys = provider_keys(settings)
        cache = ResultCache(settings.home / "test-results", runner, lambda text: redact(text, keys) != text)
        workspace, name = self._trees.workspace, request.source.repository
        observe = has_trace(workspace, request.source)
        runs = SuiteRuns(runner, self._trees, checkouts, cache, self._stop, observe=observe)
        reaching = [path for path in suite.files if path not in request.only_edited]
        comparison = SuiteComparison(
            runs, self._trees, self._code, selection, reaching, request.required_tests, request.guard_tests
        )
        try:
            found = comparison.findings()
        except InputError as error:
            if settings.setup_command:
                raise
            found = Findings(Results(), "", broken=str(error))
        self._found.append(found)
        if observe:
            self._warnings += update_trace(workspace.files(self._trees.branch, name), found.branch, settings)
        # A command that the user gave must work. One that Volks guessed only leaves the run unverified.
        if found.broken and settings.test_command:
            raise InputError(_sentence(found.broken))
        doubt = found.broken or found.doubt
        if doubt and is_essential:
            self._doubts.append(doubt)
        elif doubt:
            self._warn("NOT_RUN", f"{suite}: {doubt}")
        self._warn_of_missing_results(suite, found.branch)

    def _warn_of_missing_results(self, suite: Suite, results: Results) -> None:
        report = self._settings.junit_xml
        if report and (results.unnamed_passes or not results.outcomes):
            message = f"No test could be read from {report} (junit_xml), so only the command's output was"
            self._warn("NO_REPORT", message)
        named = set(map(file_of, results.outcomes))
        absent = [path for path in suite.files if path not in named and self._defines_tests(path)]
        if absent and named & self._trees.paths:
            self._warn("NOT_RUN", _count_with_examples(absent, "test files were not run"))

    def _defines_tests(self, path: str) -> bool:
        trees = self._trees
        text = decode_text(trees.read(trees.branch, path))
        return trees.has(trees.branch, path) and bool(testing_of(path).test_definition.search(text))

    def _run_check(self, line: str) -> list[str]:
        trees, command = self._trees, Command.parse(line)
        self._permit(command)

        def run_on(tree: str) -> Finished:
            checkout = trees.workspace.checkout(tree, self._request.source.repository)
            return run_tool(command, checkout, self._preparation, self._stop)

        after = run_on(trees.branch)
        if after.status == 0:
            return []
        findings = new_findings(run_on(trees.base), after, trees.paths, by_count=not self._request.guard_tests)
        if not findings:
            message = f"{line} fails at the base commit too, and finds nothing new"
            self._warn("OLD_FAILURES", message)
        return [f"{line}: {finding}" for finding in findings]

    def _report(self, error: str | None, findings: list[str]) -> TestsChecked:
        failures = sorted({*self._all("new_failures"), *self._required_and_not_run()})
        obstacle = self._obstacle(error, failures, findings)
        keeps_behaviour = self._request.keeps_behaviour
        if keeps_behaviour is None:
            keeps_behaviour = not self._request.guard_tests
        proof = conclude(self._found, self._code, keeps_behaviour=keeps_behaviour, obstacle=obstacle)
        if proof.level == "unproven" and not (error or failures or findings):
            self._warn("ERR-012", proof.reason)
        self._warn_of_findings()
        lacks_a_test = proof.level == "unproven" and not obstacle and not self._code.why_no_behaviour_changes
        outputs = [found.output for found in sorted(self._found, key=lambda found: bool(found.new_failures))]
        tests = {"new_failures": failures} | {name: self._all(name) for name in ("old_failures", "flaky", "lost")}
        return TestsChecked(
            verified=proof.level != "unproven",
            proof=proof,
            error=error,
            passed=sum(found.branch.passed for found in self._found),
            new_failures=failures[:MOST_TESTS_KEPT],
            old_failures=tests["old_failures"][:MOST_TESTS_KEPT],
            flaky=tests["flaky"][:MOST_TESTS_KEPT],
            lost=tests["lost"][:MOST_TESTS_KEPT],
            totals={name: len(names) for name, names in tests.items() if len(names) > MOST_TESTS_KEPT},
            changed=[edit for found in self._found for edit in found.changed][:_EDITS_KEPT],
            findings=findings[:MOST_TESTS_KEPT],
            files_for_proof=self._files_for_proof() if lacks_a_test else [],
            output=(self._compiled.output or "\n".join(outputs))[-_OUTPUT_KEPT:],
            decisions=self._decisions,
            warnings=list(dict.fromkeys(self._warnings)),
        )

    def _obstacle(self, error: str | None, failures: list[str], findings: list[str]) -> str | None:
        """The first reason why nothing can be proven."""
        if error:
            return "the tests could not run"
        if self._compiled.new_errors:
            return f"the change does not compile: {self._compiled.new_errors[0]}"
        if failures:
            return f"{counted(len(failures), 'test')} that must pass did not"
        if findings:
            return f"the project's checks have {counted(len(findings), 'new finding')}"
        if self._doubts:
            return self._doubts[0]
        if self._request.may_lose_effect:
            return "code that ran on import may no longer run, and the tests may not show that"
        if self._request.guard_tests:
            return next(iter(self._code.references_to_the_runner(self._coverages)), None)
        return None

    def _required_and_not_run(self) -> Iterable[str]:
        """Where a runner does not name the tests that pass, nothing can be said."""
        if self._doubts or self._compiled.new_errors or any(found.branch.unnamed_passes for found in self._found):
            return
        unloaded = {name for found in self._found for name in found.branch.failures}
        read = partial(self._trees.read, self._trees.branch)
        for entry in self._request.required_tests:
            if any(found.required.get(entry) for found in self._found):
                continue
            if is_full_name(entry) or unloaded.intersection(files_with([entry], unloaded, read)):
                yield entry

    def _warn_of_findings(self) -> None:
        if tests := self._all("old_failures"):
            self._warn("OLD_FAILURES", _count_with_examples(tests, "already failed at the base commit"))
        if tests := self._all("flaky"):
            self._warn("FLAKY", _count_with_examples(tests, "gave both answers on one tree, and decided nothing"))
        if tests := self._all("edited"):
            self._warn("TESTS_EDITED", _count_with_examples(tests, "of the existing tests changed"))
        coverages = self._coverages
        if any(coverage.problem for coverage in coverages) and self._code.unmeasured(coverages):
            self._warn("NOT_MEASURED", _sentence(unknown_lines(coverages)))

    def _files_for_proof(self) -> list[str]:
        """Where a test that proves the change would go: beside those that reach it, or else in a new file."""
        trees = self._trees
        nearest = [*trees.having(Role.TEST), *self._request.test_files]
        if nearest:
            return list(dict.fromkeys(nearest))[:_FILES_FOR_PROOF]
        sources = [path for path in self._code.measurable if is_source(path)]
        if not sources:
            return trees.roles.test_files[:_FILES_FOR_PROOF]
        language = conventions_of(sources[0])
        others = [path for path in trees.roles.test_files if is_source(path) and conventions_of(path) is language]
        return [language.test_path(sources[0], next(iter(others), None))]

    def _all(self, name: str) -> list[str]:
        return sorted({test for found in self._found for test in getattr(found, name)})


def _count_with_examples(tests: list[str], what: str) -> str:
    examples = [*tests[:_EXAMPLES], "..."] if len(tests) > _EXAMPLES else tests
    return f"{len(tests)} {what}: {', '.join(examples)}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
