"""Python, as the index sees a language."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import translate

from orchestrator.index.facts import Facts
from orchestrator.index.language import Language, Resolver, Sources
from orchestrator.index.records import SourceFile
from orchestrator.languages.python.suffixes import has_code, is_python

_CALLED_BY_RUNNERS = ("test", "setUp", "tearDown", "setup_", "teardown_", "asyncSetUp", "asyncTearDown")
_DUCK_TYPED = frozenset(
    {"read", "readline", "readinto", "write", "flush", "close", "seek", "tell", "fileno", "isatty"}
    | {"readable", "writable", "seekable"}
    | {"load", "loads", "dump", "dumps", "encode", "decode", "keys", "items", "send", "throw"}
)
_HELPERS = ("ing", "util", "help", "base", "case", "data", "lib", "support", "settings", "app")
_CONFIGURATION = (".toml", ".cfg", ".ini", ".yaml", ".yml", "Procfile", "Dockerfile")
_SETTINGS_FILES = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_SETTING = r"(?m)^python_files[ \t]*=[ \t]*(\[[^=]*?\][ \t\r]*$|.*(?:\n[ \t].*)*)"
_KNOWN_ANYWAY = frozenset({"test_*.py", "*_test.py", "*_tests.py", "tests.py"})
_NEVER_TESTS = ("conftest.py", "__init__.py")


class Python(Language):
    name = "python"
    constructs_by_keyword = True

    def is_source(self, path: str) -> bool:
        return is_python(path)

    def has_code(self, path: str) -> bool:
        return has_code(path)

    def reads(self, path: str) -> bool:
        return has_code(path) or path.endswith(_CONFIGURATION)

    def is_test(self, path: str) -> bool:
        """By the names that pytest and unittest collect. A name like `testparser.py` counts only among tests."""
        *folders, name = path.split("/")
        if not name.endswith(".py"):
            return False
        if name.startswith("test_") or name.endswith(("_test.py", "_tests.py")):
            return True
        if name == "tests.py" or path == "test.py":
            return True
        is_among_tests = "tests" in folders or folders[:1] == ["test"]
        return is_among_tests and name.startswith("test") and not name.startswith(_HELPERS, len("test"))

    def with_configured_tests(
        self, files: Mapping[str, SourceFile], read: Callable[[str], bytes]
    ) -> Mapping[str, SourceFile]:
        """Adds what pytest's `python_files` names."""
        patterns = _test_patterns(read(name) for name in _SETTINGS_FILES if name in files)
        if not patterns:
            return files
        collects = re.compile("|".join(map(_expression, patterns))).match
        sources = (
            path for path, file in files.items() if file.language == "python" and not path.endswith(_NEVER_TESTS)
        )
        return {**files, **{path: files[path]._replace(is_test=True) for path in sources if collects(path)}}

    def names_modules_after_root(self, files: Mapping[str, SourceFile]) -> bool:
        return "__init__.py" in files

    def is_hook(self, name: str) -> bool:
        return name.startswith(_CALLED_BY_RUNNERS) or (name.startswith("__") and name.endswith("__"))

    def is_duck_typed(self, name: str) -> bool:
        return name in _DUCK_TYPED

    # Imported on use: a question about an index that is up to date often needs neither.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.languages.python.names.configuration import configuration_facts
        from orchestrator.languages.python.names.extractor import ParsedModule
        from orchestrator.languages.python.syntax import source_text

        if not has_code(path):
            return configuration_facts(data)
        facts = ParsedModule(source_text(path, data)).facts()
        return facts if is_python(path) else facts._replace(symbols=[])

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.languages.python.names.resolver import PythonResolver

        return PythonResolver(sources)


def _test_patterns(settings_files: Iterable[bytes]) -> set[str]:
    """Only the top folder's settings are read, since this runs on every call."""
    for data in settings_files:
        if b"python_files" in data and (setting := re.search(_SETTING, data.decode(errors="replace"))):
            return set(re.findall(r"[^\s\"',]+\.py\b", re.sub("#.*", "", setting[1]))) - _KNOWN_ANYWAY
    return set()


def _expression(pattern: str) -> str:
    if pattern == "*.py":  # Pytest is then pointed at a folder.
        return r"(?:.*/)?test(?:s|ing)?/.*\.py$"
    return "(?:.*/)?" + ("" if "/" in pattern else "(?!.*/)") + translate(pattern)


LANGUAGE = Python()
