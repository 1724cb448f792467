"""How TypeScript and JavaScript are tested: with Jest or Vitest."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation
from orchestrator.languages.typescript.constants import SUFFIXES
from orchestrator.languages.typescript.syntax import Syntax
from orchestrator.languages.typescript.testing.adapters import adapter_for
from orchestrator.languages.typescript.testing.packages import INSTALLED, link_packages, needed_links
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.diff.tokens import changed_tokens
from orchestrator.testing.language import Printed, Testing, Tool
from orchestrator.testing.runners.base import Adapter

# Formatters add and drop these, and what they separate shows in the tree's shape.
_LAYOUT = {"comment", ";", ",", '"', "'"}
# By convention such a block ends its file.
_OPENS_TESTS = re.compile(rb"^if \(import\.meta\.vitest\)", re.MULTILINE)
_SETUP_FILES = re.compile(r"""\b(?:setupFiles\w*|globalSetup)["']?\s*:\s*(\[[^\]]*\]|\S+)""")
_SERVES_TESTS = re.compile(r"""from ["'](vitest|@jest/globals)["']""")
_HAS_BEHAVIOUR = re.compile(r"\b(class|function|from)\b|=>")
_PRETTIER = (".prettierrc*", "prettier.config.*", 'package.json:"prettier"')


class TypeScriptTesting(Testing):
    suffixes = SUFFIXES
    formatters = (
        Tool("biome format --write", ("biome.json*",), (*SUFFIXES, ".json", ".css")),
        Tool("prettier --write --ignore-unknown", _PRETTIER, (*SUFFIXES, ".json", ".css", ".scss", ".vue")),
    )
    program_folders = (f"{INSTALLED}/.bin",)
    linkers = {INSTALLED: link_packages}
    printed = Printed(failed_test=r"^ FAIL  (.+)|^  ● (?!Console)(.+)", other_counts=r"^ *Test (?:Suites:|Files ).*$")
    has_test_titles = True

    support_files = re.compile(r"(?i)(.*/)?__(tests|mocks|snapshots|fixtures)__/.*")
    runner_files = re.compile(
        r"(?i)(.*/)?((jest|vitest)[.-](config|workspace|projects|setup)\b[^/]*|\.mocharc\.[^/]*"
        r"|(setup-?tests?|tests?[.-]?setup)\.[cm]?[jt]sx?)"
    )
    configuration_files = re.compile(r"(.*/)?((jest|vitest|vite)\.config\.[^/]*|package\.json)")

    runs_inline_tests = re.compile(r"\bincludeSource\b")
    sign_of_a_runner = re.compile(
        r"""["'](vitest|@jest/globals)["']|\bNODE_ENV\W+test\b|\b(__vitest_\w+|VITEST\w*|JEST_WORKER_ID)\b"""
    )
    test_opening = r"""\(\s*["'`]{name}["'`]\s*,"""

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode:
        before, after = Syntax(path, old), Syntax(path, new)
        if before.problem or after.problem:
            return ChangedCode(path, is_diffuse=True)
        return changed_tokens(path, before.root, after.root, lambda node: node.type in _LAYOUT)

    def with_tests_from(self, code: bytes, tests: bytes) -> bytes:
        return code[: _start_of_tests(code)] + tests[_start_of_tests(tests) :]

    def could_serve_tests(self, text: str) -> bool:
        return bool(_SERVES_TESTS.search(text)) or not _HAS_BEHAVIOUR.search(text)

    def runner_settings(self, path: str, text: str) -> object:
        name = PurePosixPath(path).name
        if name.startswith("vite.config."):
            return _vite_settings(text)
        return _package_settings(text) if name == "package.json" else None

    def setup_files(self, configuration: str) -> list[str]:
        lists = _SETUP_FILES.findall(configuration)
        names = [name for listed in lists for name in re.findall(r"""["']([^"']+)["']""", listed)]
        return [name.removeprefix("<rootDir>/") for name in names]

    def adapter(self, command: Command, start: Path) -> Adapter | None:
        return adapter_for(command, start)

    def checks(self, root: Path) -> Sequence[Tool]:
        return (
            Tool("eslint .", ("eslint.config.*", ".eslintrc*")),
            Tool("biome lint", ("biome.json*",)),
            Tool("tsc --noEmit --pretty false", ("tsconfig.json",)),
        )

    def needed_links(self, command: Command, checkout: Path, preparation: Preparation) -> list[str]:
        return needed_links(command, checkout, preparation)

    def installed(self, prefixes: Sequence[Path], root: Path, folder: str) -> Iterable[Path]:
        return root / INSTALLED, root / folder / INSTALLED


def _start_of_tests(content: bytes) -> int:
    found = _OPENS_TESTS.search(content)
    return found.start() if found else len(content)


def _package_settings(text: str) -> object:
    manifest = json.loads(text)
    scripts = {name: line for name, line in manifest.get("scripts", {}).items() if "test" in name}
    return (scripts or manifest.get("jest")) and (scripts, manifest.get("jest"))


def _vite_settings(text: str) -> str:
    """From the key `test` on: the rest of the file is the build's."""
    return "".join(re.split(r"\btest\s*:", text, maxsplit=1)[1:])


TESTING = TypeScriptTesting()
