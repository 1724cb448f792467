"""Which adapter a command needs."""

import json
from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.testing.command import runner_of
from orchestrator.testing.runners.base import Adapter
from orchestrator.testing.runners.cargo import CargoAdapter
from orchestrator.testing.runners.go import GoAdapter
from orchestrator.testing.runners.javascript import JestAdapter, VitestAdapter
from orchestrator.testing.runners.junit import GRADLE, MAVEN, JUnitAdapter
from orchestrator.testing.runners.python import PythonAdapter
from orchestrator.text import decode_text

_BY_RUNNER: dict[str | None, Adapter] = {"jest": JestAdapter(), "vitest": VitestAdapter()}
_BY_PROGRAM: dict[str, Adapter] = {"mvn": MAVEN, "mvnw": MAVEN, "gradle": GRADLE, "gradlew": GRADLE}
_BY_TEST_SUBCOMMAND: dict[str, Adapter] = {"go": GoAdapter(), "cargo": CargoAdapter()}


def adapter_for(command: Command, start: Path, junit_xml: str | None) -> tuple[Adapter, Command]:
    """Also gives the command, made ready to have the adapter's options appended."""
    program = Path(command.arguments[0]).name
    if junit_xml:
        return JUnitAdapter(junit_xml), command
    if adapter := _BY_RUNNER.get(runner_of(command)) or _BY_PROGRAM.get(program):
        return adapter, command
    if program in _BY_TEST_SUBCOMMAND and "test" in command.arguments:
        return _BY_TEST_SUBCOMMAND[program], command
    if program in ("npm", "pnpm", "yarn") and (adapter := _BY_RUNNER.get(_runner_of_script(command, start))):
        return adapter, command.extended("--") if program == "npm" and "--" not in command.arguments else command
    return PythonAdapter(), command


def _runner_of_script(command: Command, start: Path) -> str | None:
    """A package manager appends its arguments to the script, so they reach the script's last command."""
    name = next((word for word in command.arguments[1:] if word != "run" and not word.startswith("-")), "")
    try:
        script = json.loads(decode_text((start / "package.json").read_bytes()))["scripts"][name]
        words = script.rpartition("&&")[2].split()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return runner_of(Command(tuple(words))) if words and not {"|", "||", ";", ">"} & set(words) else None
