"""A command line, split into words as a shell would."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from orchestrator.errors import InputError

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    variables: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, line: str) -> Self:
        """Splits like a shell, with leading `NAME=value` words."""
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise InputError(f"Cannot read the command {line!r}: {error}") from None
        if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
            raise InputError(f"Commands run without a shell, so {operator} does not work; use sh -c '...'")
        variables = {}
        # Left to `env`, its variables would replace those that Volks adds to, such as PYTHONPATH.
        if words[:1] == ["env"] and words[1:] and _ASSIGNMENT.match(words[1]):
            del words[0]
        while words and _ASSIGNMENT.match(words[0]):
            name, _, value = words.pop(0).partition("=")
            variables[name] = value
        if not words:
            raise InputError(f"The command {line!r} names no program")
        return cls((os.path.expanduser(words[0]), *words[1:]), variables)  # noqa: PTH111 (Path would drop "./")

    def found_from(self, checkout: Path, repository: Path | None) -> Self:
        """Points at the user's own copy of a program, such as `.venv/bin/python`, that the checkout lacks."""
        program, *rest = self.arguments
        if repository and "/" in program and not (checkout / program).exists():
            return replace(self, arguments=(str(repository / program), *rest))
        return self

    def extended(self, *words: str) -> Self:
        return replace(self, arguments=(*self.arguments, *words))

    def has_placeholder(self, placeholder: str) -> bool:
        return any(placeholder in word for word in self.arguments)

    def filled(self, placeholder: str, values: Sequence[str]) -> Self:
        """Inside a longer word the placeholder is taken to be part of a shell line, as in sh -c '...'."""
        arguments: list[str] = []
        for word in self.arguments:
            arguments += values if word == placeholder else [word.replace(placeholder, shlex.join(values))]
        return replace(self, arguments=tuple(arguments))

    def __str__(self) -> str:
        return shlex.join(self.arguments)
