"""A file in the parts that a trace speaks of: each function, each class's own lines, and the module's own lines."""

from collections import defaultdict
from typing import NamedTuple

from orchestrator.index import Codebase, Symbol
from orchestrator.index.languages import conventions_of
from orchestrator.index.scan import content_digest

MODULE = ""
CONTENT = "*"
"""The part that a test uses when it reads the file as data."""

_DIGEST_LENGTH = 12


class Fingerprint(NamedTuple):
    text: str
    decorators: str = ""
    """Apart from the text, since they can change who calls a function."""


def is_function(symbol: Symbol) -> bool:
    return symbol.kind in ("function", "method", "property")


def is_traced(codebase: Codebase, path: str) -> bool:
    return codebase.files[path].language is not None and conventions_of(path).is_traced


def holders(part: str) -> list[str]:
    """The part itself, the classes around it, and the module."""
    names = part.split(".")
    return [".".join(names[:length]) for length in range(len(names), -1, -1)]


class FileParts:
    """Blank lines and comments belong to no part, so a part stays the same when it only moves."""

    def __init__(self, codebase: Codebase, path: str) -> None:
        symbols = [each for each in codebase.definitions(path) if is_function(each) or each.kind == "class"]
        self._owners = {line: each.name for each in symbols for line in range(each.start_line, each.end_line + 1)}
        self.functions = {symbol.name for symbol in symbols if is_function(symbol)}
        self.starts = {symbol.start_line for symbol in symbols if is_function(symbol)}
        self.lines: dict[str, list[int]] = defaultdict(list)
        texts: dict[str, list[str]] = {MODULE: []}
        decorators: dict[str, list[str]] = defaultdict(list)
        for number, line in enumerate(codebase.read_text(path).split("\n") if is_traced(codebase, path) else (), 1):
            if line.strip() and not line.lstrip().startswith("#"):
                self.lines[self.owner(number)].append(number)
                texts.setdefault(self.owner(number), []).append(line)
        for symbol in symbols:
            decorators[symbol.name] += symbol.decorators
            if symbol.parent in texts:  # A new method may override one that a test ran.
                texts[symbol.parent].append(symbol.name)
        self.fingerprints = {
            name: Fingerprint(_digest(text), _digest(decorators[name])) for name, text in texts.items()
        }
        self.fingerprints[CONTENT] = Fingerprint(codebase.files[path].digest)

    def owner(self, line: int) -> str:
        """A function within a function counts as the outer one."""
        return self._owners.get(line, MODULE)


def _digest(lines: list[str]) -> str:
    return content_digest("\n".join(lines).encode(errors="replace"))[:_DIGEST_LENGTH] if lines else ""
