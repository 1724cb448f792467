"""Jest and Vitest, which write the same JSON report and the same coverage report."""

import json
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from orchestrator.execution.commands import Command
from orchestrator.languages.typescript.constants import SUFFIXES
from orchestrator.languages.typescript.testing.istanbul import read_istanbul
from orchestrator.testing.command import runner_of
from orchestrator.testing.coverage import Coverage
from orchestrator.testing.language import program_of
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation, SuiteReport
from orchestrator.text import decode_text, printable

_REPORT = "tests.json"
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
_SPELLED_OUT = re.compile(r"\\(?:x\w\w|u\w{4}|r)")
_LONGEST_PATTERN = 20_000
_TITLE = r"""\(\s*(["'`])(.*?)\1"""
# Both runners report such a test as passed when it fails.
_EXPECTED_TO_FAIL = (
    re.compile(rf"\.(?:fails|failing)\b[\w.]*{_TITLE}"),
    re.compile(rf"{_TITLE}\s*,\s*\{{[^}}]*\bfails:\s*true"),
)


class _JsonAdapter(Adapter, ABC):
    def command(self, command: Command, invocation: Invocation) -> Command:
        if program_of(command) == "npm" and not runner_of(command) and "--" not in command.arguments:
            command = command.extended("--")
        options = self.report_options(invocation.reports / _REPORT)
        if measured := _measured(invocation):
            options += self.coverage_options(invocation, measured)
        titles = [_pattern_of(test.rpartition("::")[2]) for test in invocation.tests]
        if titles and len(pattern := f"({'|'.join(titles)})$") < _LONGEST_PATTERN:
            options.append(f"--testNamePattern={pattern}")
        return super().command(command, invocation).extended("--passWithNoTests", "--bail=0", *options)

    @abstractmethod
    def report_options(self, report: Path) -> list[str]: ...

    @abstractmethod
    def coverage_options(self, invocation: Invocation, paths: list[str]) -> list[str]: ...

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        try:
            files = json.loads((invocation.reports / _REPORT).read_bytes())["testResults"]
            return SuiteReport(merged(pair for file in files for pair in _outcomes_in(file, invocation.checkout)))
        except (OSError, ValueError, KeyError, TypeError):
            return SuiteReport({})

    def coverage(self, invocation: Invocation) -> Coverage:
        return read_istanbul(invocation.reports / "coverage/coverage-final.json", invocation.checkout)


class JestAdapter(_JsonAdapter):
    def report_options(self, report: Path) -> list[str]:
        return ["--json", f"--outputFile={report}", "--coverageThreshold={}"]

    def coverage_options(self, invocation: Invocation, paths: list[str]) -> list[str]:
        report = ["--coverage", "--coverageReporters=json", f"--coverageDirectory={invocation.reports}/coverage"]
        return [*report, *(f"--collectCoverageFrom={path}" for path in paths)]


class VitestAdapter(_JsonAdapter):
    def report_options(self, report: Path) -> list[str]:
        return ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]

    def coverage_options(self, invocation: Invocation, paths: list[str]) -> list[str]:
        if not (provider := _coverage_provider(invocation)):
            return []
        settings = ["enabled", f"provider={provider}", "reporter=json", "reportOnFailure"]
        settings += [f"reportsDirectory={invocation.reports}/coverage", *(f"include={path}" for path in paths)]
        settings += [f"thresholds.{kind}=0" for kind in ("lines", "functions", "branches", "statements")]
        return [f"--coverage.{setting}" for setting in settings]

    def coverage(self, invocation: Invocation) -> Coverage:
        if not _coverage_provider(invocation):
            return Coverage(problem="Vitest needs the package @vitest/coverage-v8 for that")
        return super().coverage(invocation)


def adapter_for(command: Command, start: Path) -> Adapter | None:
    adapters: dict[str | None, Adapter] = {"jest": JestAdapter(), "vitest": VitestAdapter()}
    if runner_of(command) not in adapters and program_of(command) in ("npm", "pnpm", "yarn"):
        return adapters.get(_runner_of_script(command, start))
    return adapters.get(runner_of(command))


def _runner_of_script(command: Command, start: Path) -> str | None:
    """A package manager appends its arguments to the script, so they reach the script's last command."""
    name = next((word for word in command.arguments[1:] if word != "run" and not word.startswith("-")), "")
    try:
        script = json.loads(decode_text((start / "package.json").read_bytes()))["scripts"][name]
        words = script.rpartition("&&")[2].split()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return runner_of(Command(tuple(words))) if words and not {"|", "||", ";", ">"} & set(words) else None


def _pattern_of(title: str) -> str:
    """Where a control character may have been spelled out, anything matches."""
    return "[^]*".join(_SPECIAL.sub(r"\\\g<0>", part) for part in _SPELLED_OUT.split(title))


def _measured(invocation: Invocation) -> list[str]:
    """As glob patterns, from where the runner starts."""
    paths = [posixpath.relpath(path, invocation.folder or ".") for path in invocation.measure]
    return [re.sub(r"[][(){}]", "?", path) for path in paths if path.endswith(SUFFIXES)]


def _coverage_provider(invocation: Invocation) -> str | None:
    folders = [it for it in (invocation.start, *invocation.start.parents) if it.is_relative_to(invocation.checkout)]
    for provider in ("v8", "istanbul"):
        if any((folder / f"node_modules/@vitest/coverage-{provider}").exists() for folder in folders):
            return provider
    return None


def _outcomes_in(file: Mapping[str, Any], checkout: Path) -> Iterator[tuple[str, Outcome]]:
    path, tests = file["name"].removeprefix(f"{checkout}/"), file["assertionResults"]
    if file["status"] == "failed" and not any(test["status"] == "failed" for test in tests):
        yield path, "failed"
    source = decode_text((checkout / path).read_bytes()) if (checkout / path).is_file() else ""
    expected_to_fail = {found[2] for pattern in _EXPECTED_TO_FAIL for found in pattern.finditer(source)}
    for test in tests:
        # A title may hold any character, but neither a command line nor a commit message can hold a NUL.
        name = printable("::".join(filter(None, [path, *test["ancestorTitles"], test["title"]])))
        yield name, "skipped" if test["title"] in expected_to_fail else _outcome(test)


def _outcome(test: Mapping[str, Any]) -> Outcome:
    if test["status"] == "failed":
        return "failed"
    if test["status"] != "passed" or test.get("failing"):
        return "skipped"
    return "flaky" if test.get("failureMessages") or test.get("invocations", 1) > 1 else "passed"
