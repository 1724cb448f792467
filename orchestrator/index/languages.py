"""The languages that the index reads."""

from orchestrator.index.language import Language
from orchestrator.index.python.language import Python

LANGUAGES: tuple[Language, ...] = (Python(),)


def reader_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if language.reads(path):
            return language
    return None
