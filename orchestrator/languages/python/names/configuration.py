"""Dotted names in configuration files: entry points, settings, the module of a web server."""

import re
from collections import defaultdict
from collections.abc import Iterator

from orchestrator.graph.interface import place
from orchestrator.index.facts import Facts
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.chains import DOTTED_NAME, MAX_DOTTED_NAME
from orchestrator.text import decode_text

_WORD = re.compile(r"[\w.:/@\\-]++")


def dotted_names(data: bytes) -> Iterator[tuple[str, int, int]]:
    """Each with its line and column. Comments, paths and addresses are left out."""
    for number, line in enumerate(decode_text(data).split("\n"), 1):
        for word in _WORD.finditer(line.partition("#")[0]):
            if len(word[0]) < MAX_DOTTED_NAME and DOTTED_NAME.fullmatch(word[0]) and line[: word.start()] != "[":
                yield word[0], number, word.start()


def configuration_facts(data: bytes) -> Facts:
    places: dict[str, str] = defaultdict(str)
    for name, line, _ in dotted_names(data):
        places[chains.DOTTED + name] += place("", line)
    return Facts([], {}, [(chain, "dynamic", found) for chain, found in places.items()])
