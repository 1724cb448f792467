"""The registry of languages: the only way to a pack of `orchestrator/languages`."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Literal

from orchestrator.index.conventions import Conventions, Toolchain
from orchestrator.index.language import Language

NAMES = ("python", "typescript", "go", "java", "rust")

Part = Literal["language", "conventions", "compatibility", "refactorings", "testing", "merging"]
"""A module of every pack, which offers one object under its own name in capitals."""


@cache
def part_of(language: str, part: Part) -> Any:
    """Imported on use, so that a command loads only what it needs."""
    return getattr(import_module(f"orchestrator.languages.{language}.{part}"), part.upper())


@cache
def all_languages() -> tuple[Language, ...]:
    return tuple(part_of(name, "language") for name in NAMES)


def all_conventions() -> list[Conventions]:
    return [part_of(name, "conventions") for name in NAMES]


@cache
def all_toolchains() -> Toolchain:
    """Those of every language, joined."""
    fields = zip(*(each.toolchain for each in all_conventions()), strict=True)
    return Toolchain(*(sum(field, ()) for field in fields))


@cache
def all_suffixes() -> tuple[str, ...]:
    return tuple(suffix for each in all_conventions() for suffix in (each.suffix, *each.other_suffixes))


@lru_cache(maxsize=2**17)
def reader_of(path: str) -> Language | None:
    for language in all_languages():
        if language.reads(path):
            return language
    return None


def is_source(path: str) -> bool:
    """The file need not exist."""
    return any(language.is_source(path) for language in all_languages())


def is_test(path: str) -> bool:
    return any(language.is_source(path) and language.is_test(path) for language in all_languages())


@lru_cache(maxsize=2**17)
def conventions_of(path: str) -> Conventions:
    """Those of the first language for a file that none reads."""
    conventions: Conventions = part_of((reader_of(path) or all_languages()[0]).name, "conventions")
    return conventions


def package_folder(path: str) -> str | None:
    return conventions_of(path).package_folder(path)


def by_language(paths: Iterable[str]) -> list[list[str]]:
    """The source files among them, in their order, with the language of the first one first."""
    groups: dict[Language | None, list[str]] = {}
    for path in filter(is_source, paths):
        groups.setdefault(reader_of(path), []).append(path)
    return [*groups.values()]
