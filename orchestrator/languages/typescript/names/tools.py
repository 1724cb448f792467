"""What the configurations of Vite, webpack, Jest and Vitest say: aliases, and the files that run before each test.

They are programs, and are not run. Only what they spell out in strings is read.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.resolution.paths import joined
from orchestrator.index.resolution.syntax import descendants, field, of_type, parts
from orchestrator.languages.typescript.manifests import best_match
from orchestrator.languages.typescript.syntax import Syntax
from orchestrator.text import decode_text

_CONFIGURATION = re.compile(
    r"(?:^|/)(?:(?:vite|vitest|jest|vue|svelte|craco|rspack)\.config|webpack(?:\.[\w-]+)+|package)\.(?:[cm]?[jt]s|json)$"
)
_ALIAS_KEYS = ("alias", "moduleNameMapper")
_SETUP_KEYS = ("setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown")


class ToolSettings(NamedTuple):
    aliases: dict[str, str]
    """Patterns with at most one `*`, and the places that they stand for."""
    setup_files: list[str]


class Tools:
    def __init__(self, sources: Sources) -> None:
        self.by_folder: dict[str, ToolSettings] = {}
        for path, file in sources.files.items():
            if _CONFIGURATION.search(path) and file.digest and "node_modules/" not in path:
                self._read(path, decode_text(sources.read(path)))

    def aliased(self, importer: str, specifier: str) -> Iterator[str]:
        for settings in self._above(importer):
            if match := best_match(settings.aliases, specifier):
                yield settings.aliases[match[0]].replace("*", match[1])

    def setup_files(self, test: str) -> list[str]:
        return next((settings.setup_files for settings in self._above(test) if settings.setup_files), [])

    def _above(self, path: str) -> Iterator[ToolSettings]:
        return (self.by_folder[folder] for folder in folders_above(path) if folder in self.by_folder)

    def _read(self, path: str, text: str) -> None:
        folder, name = posixpath.split(path)
        is_svelte = name.startswith("svelte.")
        if not is_svelte and not any(key in text for key in _ALIAS_KEYS + _SETUP_KEYS):
            return
        settings = self.by_folder.setdefault(folder, ToolSettings({}, []))
        if is_svelte:
            settings.aliases.update(_as_patterns("$lib", joined(folder, "src/lib")))
        syntax = Syntax("a.js", f"({text})".encode()) if name.endswith(".json") else Syntax(name, text.encode())
        for key, value in _pairs(syntax, [*descendants(syntax.root)][::-1]):
            if key in _SETUP_KEYS:
                listed = parts(value) if value.type == "array" else [value]
                settings.setup_files.extend(_place(syntax, folder, each) for each in listed)
            elif key in _ALIAS_KEYS:
                for alias, target in _aliases(syntax, value):
                    settings.aliases.update(_as_patterns(alias, _place(syntax, folder, target)))


def _pairs(syntax: Syntax, nodes: list[Node]) -> Iterator[tuple[str, Node]]:
    for node in nodes:
        key, value = field(node, "key"), field(node, "value")
        if node.type == "pair" and key and value:
            yield syntax.name(key), value


def _aliases(syntax: Syntax, table: Node) -> Iterator[tuple[str, Node]]:
    """From `{"@": place}`, or from Vite's `[{find: "@", replacement: place}]`."""
    yield from _pairs(syntax, parts(table))
    for entry in (each for each in parts(table) if each.type == "object"):
        fields = dict(_pairs(syntax, parts(entry)))
        if "find" in fields and "replacement" in fields and (alias := syntax.literal(fields["find"])):
            yield alias, fields["replacement"]


def _place(syntax: Syntax, folder: str, expression: Node) -> str:
    """`path.resolve(__dirname, "src", "ui")` and its like all come down to their strings, joined."""
    fragments = of_type(expression, "string_fragment")
    written = [syntax.of(each).removeprefix("<rootDir>").strip("/") for each in fragments]
    return joined(folder, "/".join(filter(None, written)))


def _as_patterns(alias: str, place: str) -> dict[str, str]:
    """Jest writes `^@/(.*)$` and `$1`. For webpack, a closing `$` asks for an exact match."""
    name = re.sub(r"\(\.[*+]\)", "*", alias).replace("\\", "").removeprefix("^")
    if "*" in name:
        return {name.removesuffix("$"): place.replace("$1", "*")}
    if name.endswith("$"):
        return {name[:-1]: place}
    return {name.rstrip("/"): place, f"{name.rstrip('/')}/*": joined(place, "*")}
