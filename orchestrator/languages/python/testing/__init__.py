"""How Python is tested: with pytest, unittest or Django's runner."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from orchestrator.execution.commands import Command
from orchestrator.languages.python.testing import tools
from orchestrator.languages.python.testing.adapter import PythonAdapter
from orchestrator.languages.python.testing.doctests import with_doctests_from
from orchestrator.languages.python.testing.imports import ImportRoots, redirection
from orchestrator.languages.python.testing.settings import SETTINGS_IN
from orchestrator.languages.python.testing.statements import changed_python
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.language import CommandContext, Printed, Testing, Tool

_DJANGO_SCRIPTS = ("manage.py", "runtests.py", "django", "django-admin")
# A module of that name would take the place of a part of the runner, and an entry point would be loaded as its plugin.
_RUNNER = re.compile(
    r"(src/)?(_?pytest|pluggy|unittest|coverage|volks_(pytest|unittest|probe|calls))(\.py|/__(init|main)__\.py)"
    r"|(.*/)?[^/]+\.(dist|egg)-info/entry_points\.txt"
)
_UNITTEST_TOTAL = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?", re.MULTILINE)
_UNITTEST_COUNT = re.compile(r"(failures|errors|skipped)=(\d+)")
_PLUGIN = re.compile(r"""(?<![\w-])-p[\s"',]*([\w.]+)""")
_SERVES_TESTS = re.compile(
    r"^(import|from) (pytest|unittest|django\.test)\b|^def (assert|check|expect).*\n\s+assert ", re.MULTILINE
)
_HAS_BEHAVIOUR = re.compile(r"\b(def|class|lambda|from)\b")


class PythonTesting(Testing):
    suffixes = (".py",)
    formatters = tools.FORMATTERS
    program_folders = (".venv/bin", "venv/bin")
    fallback_adapter = PythonAdapter()
    printed = Printed(
        failed_test=r"^(?:FAIL|ERROR): (\S+ \(\S+\))|^(?:FAILED|ERROR) (\S+\.py\S*)",
        failure=r"^FAILED \(",
        # As pytest does under a `-x` in a Makefile or a script.
        stopped_early=r"^!{3,} (?:stopping after|Interrupted|xdist|_pytest|KeyboardInterrupt)",
    )
    records_calls = True

    support_files = re.compile(r"(?i)(.*/)?(conftest\.py|.*\.ambr)")
    runner_files = re.compile(
        r"(?i)(.*/)?(\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|(site|user)customize\.py|run_?tests\.py"
        r"|(setup-?tests?|tests?[.-]?setup)\.py)"
    )
    configuration_files = re.compile(r"(.*/)?(pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml))")
    implicit_files = re.compile(r"(.*/)?conftest\.py")

    test_definition = re.compile(r"(?i)def test|class \w*test|>>>|import.*test")
    runs_inline_tests = re.compile(r"--doctest-(modules|glob)")
    sign_of_a_runner = re.compile(
        r"(^|[:;])\s*(from\s+|import\s+([\w. ]*,)*\s*)(_?pytest|unittest(?!\.mock|\s+import\s+mock\b(?!\s*,)))\b"
        r"""|\bdef\s+pytest_\w+|["'](_?pytest(\.\w+)*|unittest(\.case)?)["']|\bPYTEST_\w+"""
    )
    test_opening = r"\b(def|class) {name}\b"

    def is_test_name(self, name: str) -> bool:
        return name.startswith("test")

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode:
        return changed_python(path, old, new)

    def with_tests_from(self, code: bytes, tests: bytes) -> bytes:
        return with_doctests_from(code, tests)

    def could_serve_tests(self, text: str) -> bool:
        return bool(_SERVES_TESTS.search(text)) or not _HAS_BEHAVIOUR.search(text)

    def runner_settings(self, path: str, text: str) -> object:
        settings_in = SETTINGS_IN.get(PurePosixPath(path).name)
        return settings_in(text) if settings_in else None

    def replaces_runner(self, path: str) -> bool:
        return bool(_RUNNER.fullmatch(path))

    def setup_files(self, configuration: str) -> list[str]:
        modules = _PLUGIN.findall(configuration)
        return [f"{root}{module.replace('.', '/')}.py" for module in modules for root in ("", "src/")]

    def closing_counts(self, output: str) -> tuple[int, int] | None:
        totals = _UNITTEST_TOTAL.findall(output)
        if not totals:
            return None
        others = [(kind, int(number)) for _, tail in totals for kind, number in _UNITTEST_COUNT.findall(tail)]
        passed = sum(int(ran) for ran, _ in totals) - sum(number for _, number in others)
        return max(passed, 0), sum(number for kind, number in others if kind == "skipped")

    def narrows(self, command: Command) -> bool:
        names = {Path(word).name for word in command.arguments}
        return {"unittest", "discover"} <= names or not names.isdisjoint(_DJANGO_SCRIPTS)

    def checks(self, root: Path) -> Sequence[Tool]:
        return tools.checks(root)

    def variables(self, context: CommandContext, changed: Sequence[str], paths: Collection[str]) -> Mapping[str, str]:
        return ImportRoots(changed, paths).variables(context.checkout, context.working_tree, context.inherited)

    def agent_variables(self, context: CommandContext) -> Mapping[str, str]:
        return redirection(context.checkout, context.working_tree, context.inherited)

    def installed(self, prefixes: Sequence[Path], root: Path, folder: str) -> Iterable[Path]:
        return [path for prefix in [*prefixes, root / ".venv"] for path in prefix.glob("lib/python*/site-packages")]


TESTING = PythonTesting()
