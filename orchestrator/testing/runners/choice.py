"""Which adapter a command needs."""

from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.testing.command import PLACEHOLDER, runner_of
from orchestrator.testing.language import all_testing
from orchestrator.testing.runners.base import Adapter
from orchestrator.testing.runners.junit import JUnitAdapter


def adapter_for(command: Command, start: Path, junit_xml: str | None) -> Adapter:
    if junit_xml:
        return JUnitAdapter(junit_xml)
    adapters = [testing.adapter(command, start) for testing in all_testing()]
    adapters += [testing.fallback_adapter for testing in all_testing()]
    return next(filter(None, adapters), Adapter())


def takes_files(command: Command) -> bool:
    """As arguments, or because Volks can narrow what the runner discovers."""
    if runner_of(command) or command.has_placeholder(PLACEHOLDER):
        return True
    return any(testing.narrows(command) for testing in all_testing())
