"""The languages that the index reads."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from orchestrator.index.conventions import Conventions
from orchestrator.index.language import Language
from orchestrator.index.python.conventions import PythonConventions
from orchestrator.index.python.language import Python
from orchestrator.index.typescript.conventions import TypeScriptConventions
from orchestrator.index.typescript.language import TypeScript

LANGUAGES: tuple[Language, ...] = (Python(), TypeScript())
CONVENTIONS: Mapping[str, Conventions] = {"python": PythonConventions(), "typescript": TypeScriptConventions()}


@lru_cache(maxsize=2**17)
def reader_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if language.reads(path):
            return language
    return None


def is_source(path: str) -> bool:
    """The file need not exist."""
    return any(language.is_source(path) for language in LANGUAGES)


def is_test(path: str) -> bool:
    return any(language.is_source(path) and language.is_test(path) for language in LANGUAGES)


def conventions_of(path: str) -> Conventions:
    """Those of the first language for a file that none reads."""
    return CONVENTIONS[(reader_of(path) or LANGUAGES[0]).name]


def package_folder(path: str) -> str | None:
    return conventions_of(path).package_folder(path)


def by_language(paths: Iterable[str]) -> list[list[str]]:
    """The source files among them, in their order, with the language of the first one first."""
    groups: dict[Language | None, list[str]] = {}
    for path in filter(is_source, paths):
        groups.setdefault(reader_of(path), []).append(path)
    return [*groups.values()]
