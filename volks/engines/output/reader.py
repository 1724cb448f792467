"""Reads an agent's output line by line. A format is known by its shape, so a user's own command line is read too."""

import json
from collections import deque
from pathlib import Path
from typing import Any

from volks.engines.output import aider
from volks.engines.output.claude import ClaudeReader
from volks.engines.output.codex import CodexReader
from volks.engines.output.gemini import GeminiReader
from volks.engines.output.opencode import OpenCodeReader
from volks.engines.output.report import AgentReport

_LINES_KEPT = 20


class OutputReader:
    def __init__(self) -> None:
        report = self.report = AgentReport()
        self._codex, self._opencode = CodexReader(report), OpenCodeReader(report)
        self._event_readers = (ClaudeReader(report), self._codex, self._opencode, GeminiReader(report))
        self._aider: aider.AiderReader | None = None
        self._has_events = False
        self._plain_lines: deque[str] = deque(maxlen=_LINES_KEPT)

    def read(self, line: str) -> None:
        if not self._aider and (aider.BANNER.match(line) or line.startswith(aider.NO_KEY)):
            self._aider = aider.AiderReader(self.report)
        if self._aider:
            self._aider.read(line)
        elif event := _event(line):
            self._has_events = True
            for reader in self._event_readers:
                reader.read(event)
            return
        self._opencode.read_log(line)
        if line.strip():
            self._plain_lines.append(line.rstrip())
            if self._is_plain():
                self.report.activity = line

    def close(self, usage_file: Path) -> AgentReport:
        self._codex.close()
        if self._aider:
            self._aider.close(usage_file)
        if self._is_plain():
            self.report.say(self.plain_text())
        return self.report

    def plain_text(self) -> str:
        """The last lines that were no events."""
        return "\n".join(self._plain_lines).strip()

    def _is_plain(self) -> bool:
        return not (self._has_events or self._aider)


def _event(line: str) -> dict[str, Any] | None:
    if not line.startswith("{"):
        return None
    try:
        event: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if "type" in event else None
