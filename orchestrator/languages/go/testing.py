"""How Go is compiled and tested: with `go test -json`."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tree_sitter_go
from tree_sitter import Node

from orchestrator.execution.commands import Command
from orchestrator.index.projects import Read, by_project, manifest_text, reader_in
from orchestrator.languages.go.runners import MANIFEST, MODULE_PATH, module_of
from orchestrator.testing.command import PLACEHOLDER
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.diff.tokens import changed_tokens, parse
from orchestrator.testing.language import Build, CommandContext, Printed, Testing, Tool, program_of
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation, SuiteReport
from orchestrator.text import decode_text

_ALL = "./..."
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_TEST = re.compile(r"^func\s+((?:Test|Example|Fuzz|Benchmark)\w*)\s*\(", re.MULTILINE)
_ERROR = re.compile(r"^(?:\./)?(?P<path>[^\s:][^:\n]*\.go):\d+(?::\d+)?: .*(?:\n\t.*)*", re.MULTILINE)
_DIRECTIVE = re.compile(rb"//(go:|export |line )|// \+build")
# The first links the programs. The second compiles the tests, and prints nothing but errors.
_BUILDS = ("go build -buildvcs=false -o /dev/null ./...", "go list -buildvcs=false -export -test -f '{{/**/}}' ./...")


class GoAdapter(Adapter):
    def command(self, command: Command, invocation: Invocation) -> Command:
        folders = sorted({posixpath.dirname(file) for file in invocation.relative_files})
        packages = [f"./{folder}" for folder in folders] or [_ALL]
        words: list[str] = []
        for word in command.arguments:
            if word in (_ALL, PLACEHOLDER):
                words += packages
            elif word != "-failfast":
                words.append(word)
        place = words.index("test") + 1
        words[place:place] = ["-json", "-count=1"]
        return invocation.logged(Command(tuple(words), command.variables))

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        by_package: dict[str, dict[str, Outcome]] = {}
        for event in _events(invocation):
            if event.get("Action") in ("run", *_OUTCOMES):
                # A test that began and never ended took the process down.
                outcome = _OUTCOMES.get(event["Action"], "failed")
                by_package.setdefault(event.get("Package", ""), {})[event.get("Test", "")] = outcome
        named = (pair for package, tests in by_package.items() for pair in _named(package, tests, invocation))
        return SuiteReport(merged(named))

    def output(self, invocation: Invocation, output: str) -> str:
        events = list(_events(invocation))
        quiet = {(it.get("Package"), it.get("Test")) for it in events if it.get("Action") in ("pass", "skip")}
        return output + "".join(
            it.get("Output", "") for it in events if (it.get("Package"), it.get("Test")) not in quiet
        )


def _events(invocation: Invocation) -> Iterator[dict[str, Any]]:
    for line in invocation.log().splitlines():
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        yield event if isinstance(event, dict) else {"Output": line + "\n"}


def _named(package: str, tests: Mapping[str, Outcome], invocation: Invocation) -> Iterator[tuple[str, Outcome]]:
    """A subtest is a case of its function. The package's own outcome is under the empty name."""
    file_by_test: dict[str, str] = {}
    for file in _test_files(package, invocation):
        path = file.relative_to(invocation.checkout).as_posix()
        file_by_test |= dict.fromkeys(_TEST.findall(decode_text(file.read_bytes())), path)
    for test, outcome in tests.items():
        function, _, case = test.partition("/")
        if test:
            yield f"{file_by_test.get(function, package)}::{function}{f'[{case}]' if case else ''}", outcome
    failed = [test for test, outcome in tests.items() if outcome == "failed"]
    if failed == [""]:  # It did not compile, or crashed outside any test.
        yield from ((path, "failed") for path in list(file_by_test.values()) or [package])


def _test_files(package: str, invocation: Invocation) -> list[Path]:
    read = reader_in(invocation.checkout)
    folder = module_of(read, posixpath.join(invocation.folder, MANIFEST))
    if folder is None:
        return []
    module = MODULE_PATH.search(manifest_text(read, folder, MANIFEST))
    if not module or not f"{package}/".startswith(f"{module[1]}/"):
        return []
    return sorted((invocation.checkout / folder / package[len(module[1]) + 1 :]).glob("*_test.go"))


class GoTesting(Testing):
    suffixes = (".go",)
    formatters = (Tool("gofmt -w", (MANIFEST,), suffixes),)
    # Go prints no count, so each package that passed counts once.
    printed = Printed(
        failed_test=r"^ *--- FAIL: (\S+)",
        failure=r"^FAIL\t",
        passed=r"^ok  \t\S+\t[^\[\n]*$",
        stopped_early=r"^panic: ",
    )
    has_test_folders = False

    support_files = re.compile(r".*_test\.go")
    test_definition = re.compile(r"(?m)^func\s+(Test|Fuzz)|(?i://\s*(unordered )?output:)")
    sign_of_a_runner = re.compile(r'\btesting\.Testing\(|"-?test\.(v|run)"|"\.test"')
    test_opening = r"\bfunc\s+{name}\s*\("

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode:
        before, after = (parse(tree_sitter_go.language(), content) for content in (old, new))
        if b'import "C"' in new:  # The comment above it is C code.
            return changed_tokens(path, before, after, lambda node: False)
        return changed_tokens(path, before, after, _is_layout)

    def runner_settings(self, path: str, text: str) -> object:
        """`TestMain` decides which of a package's tests run."""
        return re.findall(r"(?ms)^func TestMain\(.*?^}", text) if path.endswith("_test.go") else None

    def adapter(self, command: Command, start: Path) -> Adapter | None:
        return GoAdapter() if program_of(command) == "go" and "test" in command.arguments else None

    def narrows(self, command: Command) -> bool:
        return (program_of(command), *command.arguments[1:2]) == ("go", "test") and _ALL in command.arguments

    def run_together(self, files: Sequence[str], test_files: Collection[str]) -> list[str]:
        packages = {posixpath.dirname(file) for file in files if file.endswith(".go")}
        return [file for file in test_files if file.endswith(".go") and posixpath.dirname(file) in packages]

    def builds(self, changed: Sequence[str], paths: Collection[str], read: Read) -> list[Build]:
        modules = set(by_project(read, filter(_is_built, changed), module_of))
        if modules:
            modules.update(_dependent_modules(modules, paths, read))
        return [Build(command, module, _ERROR, self.support_files) for module in sorted(modules) for command in _BUILDS]

    def checks(self, root: Path) -> Sequence[Tool]:
        return (Tool("go vet ./...", (MANIFEST,)),)

    def variables(self, context: CommandContext, changed: Sequence[str], paths: Collection[str]) -> Mapping[str, str]:
        """A sandbox hides the user's cache, and each command would compile the standard library again."""
        return {"GOCACHE": f"{context.checkout}.go-build"} if context.is_sandboxed else {}


def _dependent_modules(modules: Collection[str], paths: Collection[str], read: Read) -> list[str]:
    """Those that require one of the modules. In a workspace, any may use them without saying so."""
    names = {name for module in modules for name in MODULE_PATH.findall(manifest_text(read, module, MANIFEST))}
    has_workspace = any(posixpath.basename(path) == "go.work" for path in paths)
    found = []
    for folder, name in map(posixpath.split, paths):
        if name == MANIFEST and _is_built(folder):
            words = manifest_text(read, folder, name).split()
            if words and (has_workspace or names.intersection(words)):
                found.append(folder)
    return found


def _is_built(path: str) -> bool:
    return "testdata" not in path.split("/")


def _is_layout(node: Node) -> bool:
    return node.type == "comment" and not _DIRECTIVE.match(node.text or b"")


TESTING = GoTesting()
