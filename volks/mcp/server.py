"""Wires the tools to the official SDK."""

import asyncio
import functools
import inspect
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import closing
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from bus import BusError
from orchestrator.errors import VolksError
from volks.config.settings import Settings
from volks.mcp.questions import Questions

_INSTRUCTIONS = (
    "Volks knows this repository's symbols, who uses them and which tests reach them, and follows your edits at once. "
    "Call analyze_intent or find_users before you change something, and check_diff afterwards."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_MAKES_A_BRANCH = ToolAnnotations(read_only_hint=False, destructive_hint=False)


def serve_stdio(settings: Settings, *, on_ray: bool, folder: str = "") -> None:
    server: MCPServer[Any] = MCPServer(
        "volks", instructions=_INSTRUCTIONS, version=version("volks"), log_level="WARNING"
    )
    ask = Questions(settings, folder)
    tools: list[tuple[Callable[..., Any], ToolAnnotations]] = [
        (tool, _READS) for tool in (ask.analyze_intent, ask.find_users, ask.choose_tests, ask.check_diff, ask.search)
    ]
    if sys.platform != "win32":  # Runs need unix sockets and process groups.
        from volks.mcp.runs import Runs

        runs = Runs(settings, on_ray=on_ray, folder=folder)
        starters = (runs.submit_run, runs.revise_run, runs.land_runs, runs.run_batch)
        tools += [*((tool, _MAKES_A_BRANCH) for tool in starters), (runs.follow_run, _READS)]
    for tool, annotations in tools:
        server.tool(annotations=annotations, structured_output=False)(_with_clear_errors(tool))
    threading.Thread(target=ask.warm_up, daemon=True).start()
    with closing(ask):
        server.run()


def _with_clear_errors(tool: Callable[..., Any]) -> Callable[..., Awaitable[str]]:
    """The SDK hides the text of any other exception from the agent."""

    @functools.wraps(tool)
    async def call(**arguments: Any) -> str:
        try:
            is_async = inspect.iscoroutinefunction(tool)
            return str(await (tool(**arguments) if is_async else asyncio.to_thread(tool, **arguments)))
        except (VolksError, BusError, OSError) as error:
            raise ToolError(f"{getattr(error, 'code', None) or ''} {error}".strip()) from None

    return call
