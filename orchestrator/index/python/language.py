"""Python, as the index sees a language."""

from orchestrator.index.facts import Facts
from orchestrator.index.language import Resolver, Sources

_CALLED_BY_RUNNERS = ("test", "setUp", "tearDown", "setup_", "teardown_", "asyncSetUp", "asyncTearDown")
_DUCK_TYPED = frozenset(
    {"read", "readline", "readinto", "write", "flush", "close", "seek", "tell", "fileno", "isatty"}
    | {"load", "loads", "dump", "dumps", "encode", "decode", "keys", "items", "send", "throw"}
)
_HELPERS = ("ing", "util", "help", "base", "case", "data", "lib", "support", "settings", "app")
_SOURCES = (".py", ".pyi", ".pyw")
_CONFIGURATION = (".toml", ".cfg", ".ini", ".yaml", ".yml", "Procfile")


def is_python(path: str) -> bool:
    return path.endswith(_SOURCES)


class Python:
    name = "python"

    def is_source(self, path: str) -> bool:
        return is_python(path)

    def reads(self, path: str) -> bool:
        return path.endswith(_SOURCES + _CONFIGURATION)

    def is_test(self, path: str) -> bool:
        """By the names that pytest and unittest collect. A name like `testparser.py` counts only among tests."""
        *folders, name = path.split("/")
        if not name.endswith(".py"):
            return False
        if name.startswith("test_") or name.endswith(("_test.py", "_tests.py")) or name == "tests.py":
            return True
        is_among_tests = "tests" in folders or folders[:1] == ["test"]
        return is_among_tests and name.startswith("test") and not name.startswith(_HELPERS, len("test"))

    def is_hook(self, name: str) -> bool:
        return name.startswith(_CALLED_BY_RUNNERS) or (name.startswith("__") and name.endswith("__"))

    def is_duck_typed(self, name: str) -> bool:
        return name in _DUCK_TYPED

    # Imported on use: a question about an index that is up to date often needs neither.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.index.python.configuration import configuration_facts
        from orchestrator.index.python.extractor import Reading

        return Reading(data).facts() if is_python(path) else configuration_facts(data)

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.index.python.resolver import PythonResolver

        return PythonResolver(sources)
