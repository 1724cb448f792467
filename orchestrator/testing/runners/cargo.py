"""`cargo test`. Stable Rust has no report in JSON, so this reads libtest's line for each test."""

import re
from collections.abc import Iterator

from orchestrator.execution.commands import Command
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation

_TARGET = re.compile(r" +(?:Running (?:unittests )?(\S+) \(.*\)|(Doc-tests \S+))")
_TEST = re.compile(r"test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b.*")
_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class CargoAdapter(Adapter):
    def command(self, command: Command, invocation: Invocation) -> Command:
        # A quiet run prints a dot for each test, and not its name.
        unwanted = ("-q", "--quiet", "--no-fail-fast")
        words = [word for word in super().command(command, invocation).arguments if word not in unwanted]
        words.insert(words.index("test") + 1, "--no-fail-fast")
        return Command(tuple(words), command.variables)

    def outcomes(self, invocation: Invocation, output: str) -> dict[str, Outcome]:
        return merged(_outcomes(output))


def _outcomes(output: str) -> Iterator[tuple[str, Outcome]]:
    target = ""
    for line in output.splitlines():
        if started := _TARGET.fullmatch(line):
            target = started[1] or started[2]
        elif test := _TEST.fullmatch(line):
            yield f"{target}::{test[1]}", _OUTCOMES[test[2]]
