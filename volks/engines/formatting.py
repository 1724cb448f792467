"""Runs the project's formatter on the files that a task changed, before they become its patch."""

import threading
from collections.abc import Mapping

from orchestrator.errors import Notice
from orchestrator.execution.commands import Command
from orchestrator.testing.checks import run_tool
from orchestrator.testing.tools import formattable
from orchestrator.vcs.tree import File, Tree
from volks.agent.workspaces import preparation_for
from volks.config.settings import Settings
from volks.protocol.messages import Source

_PLACEHOLDER = "{files}"
_OUTPUT_SHOWN = 300


def formatted(
    files: Mapping[str, File | None], tree: Tree, source: Source, settings: Settings, stop: threading.Event
) -> tuple[dict[str, File | None], list[Notice]]:
    """What the formatter does to any other file is dropped. Raises `InputError` if it cannot start."""
    command = Command.parse(settings.format_command or "")
    paths = formattable(command, [path for path, file in files.items() if file])
    if not paths:
        return dict(files), []
    if not command.has_placeholder(_PLACEHOLDER):
        command = command.extended(_PLACEHOLDER)
    checkout = tree.workspace.checkout(tree.with_files(files), source.repository)
    preparation = preparation_for(settings, source, settings.task_timeout)
    finished = run_tool(command.filled(_PLACEHOLDER, [f"./{path}" for path in paths]), checkout, preparation, stop)
    if finished.status != 0:
        message = f"The formatter failed, so the files are as they were written: {finished.output[-_OUTPUT_SHOWN:]}"
        return dict(files), [Notice(code="NOT_FORMATTED", message=message.strip())]
    after = Tree(tree.workspace, tree.workspace.capture(checkout))
    results = {**files, **{path: after.read(path) or files[path] for path in paths}}
    return {path: file for path, file in results.items() if file != tree.read(path)}, []
