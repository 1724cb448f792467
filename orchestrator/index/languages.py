"""The languages that the index reads."""

from orchestrator.index.language import Language
from orchestrator.index.python.language import Python
from orchestrator.index.typescript.language import TypeScript

LANGUAGES: tuple[Language, ...] = (Python(), TypeScript())


def reader_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if language.reads(path):
            return language
    return None
