"""Finds the formatter, the linters and the type checkers that a project has set up."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.testing.language import Tool, all_testing
from orchestrator.text import decode_text


def detect_formatter(root: Path) -> str | None:
    return next(iter(_commands(root, _formatters())), None)


def detect_checks(root: Path) -> list[str]:
    return _commands(root, [tool for testing in all_testing() for tool in testing.checks(root)])


def formattable(command: Command, paths: Iterable[str]) -> list[str]:
    """A formatter takes any file that it is handed for its own language. One that is not known gets them all."""
    names = {Path(word).name for word in command.arguments}
    known = next((tool for tool in _formatters() if tool.command.split()[0] in names), None)
    return [path for path in paths if not known or path.endswith(known.suffixes)]


def _formatters() -> list[Tool]:
    return [tool for testing in all_testing() for tool in testing.formatters]


def _commands(root: Path, tools: Iterable[Tool]) -> list[str]:
    """Those that are both set up and installed. They name no folder outside the repository."""
    folders = [folder for testing in all_testing() for folder in testing.program_folders]
    commands = []
    for tool in tools:
        program = tool.command.split()[0]
        places = [f"{folder}/" for folder in folders if (root / folder / program).exists()]
        if (places or shutil.which(program)) and any(is_there(root, sign) for sign in tool.signs):
            commands.append(next(iter(places), "") + tool.command)
    return commands


def is_there(root: Path, sign: str) -> bool:
    pattern, _, text = sign.partition(":")
    return any(text in decode_text(path.read_bytes()) for path in root.glob(pattern) if path.is_file())
