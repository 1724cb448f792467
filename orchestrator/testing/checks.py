"""The project's own checks, such as a linter or a type checker: which findings a change adds."""

import re
import threading
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from orchestrator.execution.commands import Command, Finished, describe_status, run_command
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.checkouts import for_commands

_OUTPUT_KEPT = 1_000
# `a.py:3:7:`, `a.ts(3,7):`, or ESLint's `  3:7` below the file's name.
_POSITION = re.compile(r":\d+(?::\d+)?\b|\(\d+,\d+\)|^\s+\d+:\d+\b")
_WORD = re.compile(r"[^\s:()'\"]+")


def run_tool(command: Command, checkout: Path, preparation: Preparation, stop: threading.Event) -> Finished:
    """Prepares the checkout, and runs one of the project's tools there. Raises `InputError` if it cannot start."""
    for_commands(preparation, [command], checkout).apply(checkout, stop)
    command = command.found_from(checkout, preparation.repository)
    environment = {**preparation.environment, "NO_COLOR": "1"}
    timeout, confinement = preparation.timeout, preparation.sandbox.for_tests(checkout)
    finished = run_command(command, checkout, environment, timeout=timeout, stop=stop, confinement=confinement)
    return replace(finished, output=finished.output.replace(f"{checkout}/", ""))


def new_findings(before: Finished, after: Finished, paths: Collection[str], *, by_count: bool = False) -> list[str]:
    """The lines of output that the base did not have, wherever in their file they now stand.

    `by_count` is for a change that renames and moves things, which rewords old findings.
    """
    if after.status == 0:
        return []
    old, new = (list(_findings(each.output, paths)) for each in (before, after))
    # A check that crashes or times out has not mended the old findings.
    if not new and after.status != before.status:
        return [f"{describe_status(after.status)}: {after.output.strip()[-_OUTPUT_KEPT:]}"]
    if before.status == 0:
        return [line for _, line in new]
    if by_count and len(new) <= len(old):
        return []
    return beyond((key for key, _ in old), new)


def beyond(known: Iterable[Hashable], found: Iterable[tuple[Hashable, str]]) -> list[str]:
    """The texts that are left when each known key has excused one text with that key."""
    allowed, added = Counter(known), []
    for key, text in found:
        allowed[key] -= 1
        if allowed[key] < 0:
            added.append(text)
    return added


def _findings(output: str, paths: Collection[str]) -> Iterator[tuple[tuple[str, str], str]]:
    """Each line that names a file or a place in one, after a key that holds no number."""
    file = ""
    for line in output.splitlines():
        words = (word.removeprefix("./") for word in _WORD.findall(line))
        named = next((word for word in words if word in paths), None)
        file = named or file
        if named or (file and _POSITION.search(line)):
            key = file, " ".join(re.sub(r"\d+", "", line).split())
            yield key, line.strip() if named else f"{file} {line.strip()}"
