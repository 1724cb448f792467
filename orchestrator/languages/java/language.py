"""Java, as the index sees a language."""

import re

from orchestrator.index.facts import Facts
from orchestrator.index.language import Language, Resolver, Sources
from orchestrator.languages.java.folders import is_in_test_folder

_TEST_NAME = re.compile(r"Test\w*|\w+(?:Tests?|TestCase|IT)")
_SERIALIZATION = (
    "serialVersionUID serialPersistentFields readObject readObjectNoData writeObject readResolve writeReplace"
)
CALLED_BY_NAME = frozenset({"main", *_SERIALIZATION.split()})
_HOOKS = CALLED_BY_NAME | {"new", "equals", "hashCode", "toString", "clone", "finalize", "setUp", "tearDown"}


class Java(Language):
    name = "java"

    def is_source(self, path: str) -> bool:
        return path.endswith(".java")

    def is_test(self, path: str) -> bool:
        """By the names that Maven's Surefire and Failsafe collect by default."""
        return is_in_test_folder(path) and bool(_TEST_NAME.fullmatch(path.rpartition("/")[2].removesuffix(".java")))

    def is_hook(self, name: str) -> bool:
        return name in _HOOKS

    def is_duck_typed(self, name: str) -> bool:
        from orchestrator.languages.java.names.jdk import method_names

        return name in method_names()

    # Imported on use, so that a repository without such files never loads the grammar.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.languages.java.names.reader import read

        return read(data).facts()

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.languages.java.names.resolver import JavaResolver

        return JavaResolver(sources)


LANGUAGE = Java()
