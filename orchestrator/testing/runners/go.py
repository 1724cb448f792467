"""`go test -json`. A test's name is its package and its function."""

import json
from collections.abc import Iterator
from typing import Any

from orchestrator.execution.commands import Command
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}


class GoAdapter(Adapter):
    def command(self, command: Command, invocation: Invocation) -> Command:
        words = [word for word in super().command(command, invocation).arguments if word != "-failfast"]
        place = words.index("test") + 1
        words[place:place] = ["-json", "-count=1"]
        # Into a file, because only the end of a command's output is kept.
        redirected = ("/bin/sh", "-c", 'exec "$@" > "$0"', str(invocation.reports / "events.json"), *words)
        return Command(redirected, command.variables)

    def outcomes(self, invocation: Invocation, output: str) -> dict[str, Outcome]:
        ended = [event for event in _events(invocation) if event.get("Action") in _OUTCOMES]
        tests = merged((_name(event), _OUTCOMES[event["Action"]]) for event in ended if event.get("Test"))
        explained = {name.partition("::")[0] for name, outcome in tests.items() if outcome == "failed"}
        failed = {_name(event) for event in ended if event["Action"] == "fail" and not event.get("Test")}
        return tests | dict.fromkeys(failed - explained, "failed")

    def output(self, invocation: Invocation, output: str) -> str:
        quiet = {name for name, outcome in self.outcomes(invocation, output).items() if outcome != "failed"}
        return output + "".join(event.get("Output", "") for event in _events(invocation) if _name(event) not in quiet)


def _events(invocation: Invocation) -> Iterator[dict[str, Any]]:
    file = invocation.reports / "events.json"
    for line in file.read_bytes().splitlines() if file.exists() else ():
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        yield event if isinstance(event, dict) else {"Output": line.decode(errors="replace") + "\n"}


def _name(event: dict[str, Any]) -> str:
    return "::".join(filter(None, (event.get("Package"), event.get("Test"))))
