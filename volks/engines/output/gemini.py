"""Gemini CLI's `stream-json` format."""

from typing import Any

from volks.engines.output.report import AgentReport, total


class GeminiReader:
    def __init__(self, report: AgentReport) -> None:
        self._report = report
        self._message = ""

    def read(self, event: dict[str, Any]) -> None:
        report = self._report
        match event:
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                self._message += piece
                report.say(self._message)
            case {"type": "tool_use", "tool_name": str(name), "parameters": dict(arguments)}:
                self._message = ""
                report.use_tool(name, arguments)
            case {"type": "result", "status": str(status)}:
                report.tokens += total(event.get("stats"), "total_tokens")
                if status != "success":
                    error = event["error"] if isinstance(event.get("error"), dict) else {}
                    report.fail(str(error.get("message") or status))
