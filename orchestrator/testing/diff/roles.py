"""Tells the code under test from what tests it: test files, their helpers and data, and the runner's settings."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_program
from orchestrator.index.languages import is_source, is_test
from orchestrator.languages.python.syntax import parse
from orchestrator.text import decode_text


class Role(Enum):
    CODE = auto()
    TEST = auto()
    SUPPORT = auto()
    """A helper, fixture, snapshot or data file of the tests."""
    SETTINGS = auto()
    """What the runner obeys without being asked to by a test."""


_OTHER_TESTS = re.compile(r".*_test\.go|(.*/)?src/test/.*\.(java|kt)|(.*/)?tests/[^/]+\.rs|.*_(spec|test)\.rb")
_DEFINES_TESTS = re.compile(rb"(?i)def test|class \w*test|>>>|import.*test")
_FOLDER_OF_TESTS = re.compile(r"(?:.*?/)??(?:tests?|testing|specs?|e2e|\w+_tests)/", re.IGNORECASE)
_SUPPORT = re.compile(
    r"(.*/)?(tests|__tests__|__mocks__|__snapshots__|__fixtures__|test[-_]?(data|utils|helpers))/.*|fixtures/.*"
    r"|(.*/)?(conftest\.py|test[-_]?(utils?|helpers?)\.\w+|.*\.(snap|ambr|golden))",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|(site|user)customize\.py|run_?tests\.py"
    r"|(jest|vitest)[.-](config|workspace|projects|setup)\b.*|\.mocharc\..*|(setup-?tests?|tests?[.-]?setup)\.\w+",
    re.IGNORECASE,
)
# A module of that name would take the place of a part of the runner, and an entry point would be loaded as its plugin.
_RUNNER = re.compile(
    r"(src/)?(_?pytest|pluggy|unittest|coverage|volks_(pytest|unittest|probe|calls))(\.py|/__(init|main)__\.py)"
    r"|(.*/)?[^/]+\.(dist|egg)-info/entry_points\.txt"
)
_CONFIGURATION = re.compile(
    r"(jest|vitest|vite)\.config\..*|package\.json|pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml)"
)
_PLUGIN = re.compile(r"""(?<![\w-])-p[\s"',]*([\w.]+)""")
_SETUP_FILES = re.compile(r"""\b(?:setupFiles\w*|globalSetup)["']?\s*:\s*(\[[^\]]*\]|\S+)""")
_SERVES_TESTS = re.compile(
    r"""^(import|from) (pytest|unittest|django\.test)\b|from ["'](vitest|@jest/globals)["']"""
    r"|^def (assert|check|expect).*\n\s+assert ",
    re.MULTILINE,
)
_HAS_BEHAVIOUR = re.compile(r"\b(def|class|function|lambda|from)\b|=>")
_NOTES = re.compile(r"(.*/)?(change(s|log)|news|history|authors|contributors|licen[cs]e)(\.(md|rst|txt))?", re.I)
_DOCUMENTS = (".md", ".rst", ".adoc")


class Roles:
    def __init__(self, paths: Iterable[str], named_by_runner: Collection[str] = ()) -> None:
        """`paths` are all of the repository's. `named_by_runner` are scripts and setup files that the runner starts."""
        self._named_by_runner = named_by_runner
        self.test_files = [path for path in paths if is_test(path) or _OTHER_TESTS.fullmatch(path)]
        # A folder called `test` that holds no test is part of the product.
        self._folders = tuple({found[0] for found in map(_FOLDER_OF_TESTS.match, self.test_files) if found})

    def of_change(self, path: str, old: bytes, new: bytes) -> Role:
        """Some files hold settings beside other things, so the contents matter. A file that is absent is empty."""
        name = PurePosixPath(path).name
        settings_in = _SETTINGS_IN.get(name) or (_vite_settings if name.startswith("vite.config.") else None)
        if (
            path in self._named_by_runner
            or _SETTINGS.fullmatch(name)
            or (_RUNNER.fullmatch(path) and not old)
            or (settings_in and _differ(settings_in, old, new))
        ):
            return Role.SETTINGS
        if path in self.test_files and (not path.endswith(".py") or _DEFINES_TESTS.search(old + new)):
            return Role.TEST
        return Role.SUPPORT if self._is_support(path) else Role.CODE

    def is_code(self, path: str) -> bool:
        return not (is_test(path) or self._is_support(path))

    def _is_support(self, path: str) -> bool:
        return path.startswith(self._folders) or bool(_SUPPORT.fullmatch(path))


def holds_runner_settings(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(PurePosixPath(path).name))


def setup_files(path: str, content: bytes) -> list[str]:
    """The files that a configuration has run before the tests: those of Jest and Vitest, and pytest's plugins."""
    text = decode_text(content)
    lists = _SETUP_FILES.findall(text)
    names = [name for listed in lists for name in re.findall(r"""["']([^"']+)["']""", listed)]
    names += [f"{root}{module.replace('.', '/')}.py" for module in _PLUGIN.findall(text) for root in ("", "src/")]
    return [str(PurePosixPath(path).parent / name.removeprefix("<rootDir>/")) for name in names]


def could_serve_tests(path: str, content: bytes) -> bool:
    """Data, a table of constants or a helper that asserts. Other code is the product's, even if only tests use it."""
    if not is_program(path):
        return not is_note(path)
    text = decode_text(content)
    return is_source(path) and (bool(_SERVES_TESTS.search(text)) or not _HAS_BEHAVIOUR.search(text))


def is_note(path: str) -> bool:
    """A change log, a licence or the like, which no test is taken to read."""
    return bool(_NOTES.fullmatch(path))


def is_document(path: str) -> bool:
    return path.endswith(_DOCUMENTS) or is_note(path)


def _differ(settings_in: Callable[[str], object], old: bytes, new: bytes) -> bool:
    try:
        before, after = (settings_in(decode_text(content)) if content else None for content in (old, new))
        return (before or None) != (after or None)
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return True


def _conftest_settings(text: str) -> list[str]:
    """Its hooks, and which fixtures apply by themselves. The other fixtures are helpers."""
    found = []
    for node in parse(text)[0].body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if node.name.startswith("pytest_"):
                found.append(ast.dump(node))
            elif any("autouse" in ast.dump(decorator) for decorator in node.decorator_list):
                found.append(node.name)
        elif re.search(r"(id|name)='(pytest_|collect_ignore)", ast.dump(node)):
            found.append(ast.dump(node))
    return found


def _pyproject_settings(text: str) -> object:
    return tomllib.loads(text).get("tool", {}).get("pytest")


def _setup_cfg_settings(text: str) -> object:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return parser.items("tool:pytest") if parser.has_section("tool:pytest") else None


def _package_settings(text: str) -> object:
    manifest = json.loads(text)
    scripts = {name: line for name, line in manifest.get("scripts", {}).items() if "test" in name}
    return (scripts or manifest.get("jest")) and (scripts, manifest.get("jest"))


def _vite_settings(text: str) -> str:
    """From the key `test` on: the rest of the file is the build's."""
    return "".join(re.split(r"\btest\s*:", text, maxsplit=1)[1:])


def _maven_settings(text: str) -> list[str]:
    plugins = re.findall(r"<plugin>.*?</plugin>", text, re.DOTALL)
    return [plugin for plugin in plugins if "surefire" in plugin] + re.findall(r"<(?:maven\.test|skipTests).*", text)


_SETTINGS_IN: dict[str, Callable[[str], object]] = {
    "conftest.py": _conftest_settings,
    "pyproject.toml": _pyproject_settings,
    "setup.cfg": _setup_cfg_settings,
    "package.json": _package_settings,
    "pom.xml": _maven_settings,
}
