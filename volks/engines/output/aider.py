"""aider's plain output. It exits with 0 after most errors, so only its words tell."""

import json
import re
from contextlib import suppress
from pathlib import Path

from volks.engines.output.report import AgentReport, total

BANNER = re.compile(r"Aider v\d")
# It would now wait five minutes for a login in a browser. This comes before the banner.
NO_KEY = "No LLM model was specified and no API keys were provided"

_ERROR = re.compile(
    r"litellm\.\w+: |Model \S+ has hit a token limit|Only \d+ reflections allowed|Empty response received from LLM"
)
_END_OF_REPLY = re.compile(r"Tokens: \S+ sent")
_EDIT = re.compile(r"^(?:\S+\n)?(`{3,}).*?^\1$", re.MULTILINE | re.DOTALL)
_ADDED_FILES = re.compile(r"\A(?:\S*\w\n|\n)*")
_MAX_REPLY_LINES = 10_000


class AiderReader:
    def __init__(self, report: AgentReport) -> None:
        self._report = report
        self._reply: list[str] | None = None
        """None until the blank line that ends the banner."""

    def read(self, line: str) -> None:
        report = self._report
        if line.startswith(NO_KEY):
            report.fail(line)
            report.is_stuck = True
        elif _ERROR.match(line):
            report.retry_after(line)
        elif _END_OF_REPLY.match(line):
            report.error = None
            reply = _EDIT.sub("", "\n".join(self._reply or []))
            report.say(_ADDED_FILES.sub("", reply))
            self._reply = []
        elif self._reply is None:
            self._reply = None if line.strip() else []
        elif line.startswith(("Applied edit to ", "Retrying in ")):
            report.activity, self._reply = line, []
        elif len(self._reply) < _MAX_REPLY_LINES:
            self._reply.append(line)

    def close(self, usage_file: Path) -> None:
        """What it prints is rounded, while the file of `--analytics-log` is exact."""
        with suppress(OSError, ValueError), usage_file.open("rb") as lines:
            for line in lines:
                match json.loads(line):
                    case {"event": "message_send", "properties": dict(usage)}:
                        self._report.tokens += total(usage, "total_tokens")
                        self._report.add_cost(usage.get("cost"))
