"""The events of `opencode run --format json`."""

import re
from typing import Any

from volks.engines.output.report import AgentReport, total

# No event tells of an error that it will retry, however long it waits. `small` marks the request for a title.
_LOGGED_ERROR = re.compile(r'timestamp=\S+ level=ERROR .*"stream error".* small=false .*error\.error="(.*)"')


class OpenCodeReader:
    def __init__(self, report: AgentReport) -> None:
        self._report = report
        self._is_retrying = False

    def read_log(self, line: str) -> None:
        if found := _LOGGED_ERROR.match(line):
            self._report.retry_after(found[1])
            self._is_retrying = True

    def read(self, event: dict[str, Any]) -> None:
        report = self._report
        match event:
            case {"type": "text", "part": {"text": str(text)}}:
                report.say(text)
            case {"type": "tool_use", "part": {"tool": str(name), "state": {"input": dict(arguments)}}}:
                report.use_tool(name, arguments)
            case {"type": "step_finish", "part": {"tokens": dict(tokens)} as step}:
                parts = total(tokens, "input", "output", "reasoning") + total(tokens.get("cache"), "read", "write")
                report.tokens += total(tokens, "total") or parts
                report.add_cost(step.get("cost"))
            case {"type": "step_start"} if self._is_retrying:
                report.error, self._is_retrying = None, False
            case {"type": "error", "error": {"name": str(name)} as error}:
                details = error["data"] if isinstance(error.get("data"), dict) else {}
                self._is_retrying = False
                report.fail(f"{name}: {details.get('message', '')}", details.get("statusCode"))
