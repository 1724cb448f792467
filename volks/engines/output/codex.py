"""The events of `codex exec --json`."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from volks.engines.output.report import AgentReport, total

_THREAD_ID = re.compile(r"[0-9a-f-]{36}")


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


class CodexReader:
    def __init__(self, report: AgentReport) -> None:
        self._report = report
        self._unfinished_thread: str | None = None

    def read(self, event: dict[str, Any]) -> None:
        report = self._report
        match event:
            case {"type": "thread.started", "thread_id": str(thread)} if _THREAD_ID.fullmatch(thread):
                self._unfinished_thread = thread
            case {"item": {"type": "agent_message", "text": str(text)}}:
                report.say(text)
            case {"item": {"type": "command_execution"} as item}:
                report.use_tool("Run", item)
            case {"item": {"type": "file_change", "changes": [dict(change), *_]}}:
                report.use_tool("Edit", change)
            case {"type": "turn.completed"}:
                # Its input includes what was cached.
                report.tokens += total(event.get("usage"), "input_tokens", "output_tokens")
                self._unfinished_thread = None
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                report.fail(message)

    def close(self) -> None:
        """A turn that did not complete prints no usage. Codex's own transcript has it."""
        if not self._unfinished_thread:
            return
        for transcript in codex_home().glob(f"sessions/*/*/*/rollout-*-{self._unfinished_thread}.jsonl"):
            with suppress(OSError, ValueError), transcript.open("rb") as lines:
                for line in lines:
                    match json.loads(line):
                        case {"payload": {"type": "token_count", "info": {"total_token_usage": usage}}}:
                            self._report.tokens = total(usage, "total_tokens")
