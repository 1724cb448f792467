"""Runs a coding agent once, follows what it prints, and says how it ended."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.execution.commands import Command, run_command
from orchestrator.execution.sandbox.policy import Sandbox
from orchestrator.text import printable, without_colours
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.engines.base import AccessError, AttemptError, Meter
from volks.engines.failures import cause_of
from volks.engines.output import OutputReader
from volks.engines.output.report import LONGEST_OWN_WAIT
from volks.engines.task_folder import USAGE_FILE
from volks.protocol.tasks import Limit

_ACTIVITY_SHOWN = 200
_WORDS_SHOWN = 500
_MESSAGE_SHOWN = 2_000


@dataclass(frozen=True)
class AgentEnding:
    closing_message: str = ""
    limit: Limit | None = None
    error: AttemptError | AccessError | None = None


class AgentProcess:
    def __init__(self, settings: Settings, checkout: Path, meter: Meter, stop: threading.Event) -> None:
        self._settings, self._checkout, self._meter, self._stop = settings, checkout, meter, stop
        self._keys = provider_keys(settings)
        self._reader = OutputReader()
        self._recovery: threading.Timer | None = None

    def run(self, command: Command, environment: Mapping[str, str], prompt: str, sandbox: Sandbox) -> AgentEnding:
        finished = run_command(
            command,
            self._checkout,
            environment,
            timeout=self._settings.task_timeout,
            stop=self._stop,
            stdin=prompt.encode(errors="replace"),
            confinement=sandbox.for_agent(self._checkout),
            on_line=self._read,
        )
        self._cancel_recovery()
        meter, report = self._meter, self._reader.close(self._checkout / USAGE_FILE)
        meter.tokens, meter.cost = report.tokens, report.cost
        plain_text = self._reader.plain_text()
        last_words = report.closing_message or report.activity or plain_text
        meter.last_words = self._shown(last_words)[-_WORDS_SHOWN:]
        if finished.status is None and not report.is_stuck:
            return AgentEnding(error=meter.timed_out(self._settings.task_timeout))
        if report.error:
            failure = f"The coding agent reported an error: {self._shown(report.error)[:_WORDS_SHOWN]}"
        elif finished.status:
            # What the model said about its task must not be taken for the cause.
            meter.last_words = self._shown(plain_text)[-_WORDS_SHOWN:]
            failure = meter.with_last_words(f"The coding agent exited with status {finished.status}")
        else:
            return AgentEnding(closing_message=self._shown(report.closing_message)[:_MESSAGE_SHOWN])
        cause = cause_of(failure, report.http_status, report.resets_at)
        return AgentEnding(limit=cause) if isinstance(cause, Limit) else AgentEnding(error=cause)

    def _read(self, line: str) -> None:
        report = self._reader.report
        self._reader.read(without_colours(line))
        self._meter.activity = " ".join(self._shown(report.activity).split())[:_ACTIVITY_SHOWN]
        if report.is_stuck:
            self._stop.set()
        elif not report.error:
            self._cancel_recovery()
        elif not self._recovery:
            self._recovery = threading.Timer(LONGEST_OWN_WAIT, self._give_up)
            self._recovery.daemon = True
            self._recovery.start()

    def _give_up(self) -> None:
        self._reader.report.is_stuck = True
        self._stop.set()

    def _cancel_recovery(self) -> None:
        if self._recovery:
            self._recovery.cancel()
            self._recovery = None

    def _shown(self, text: str) -> str:
        """Comes before any cut, because a key that was cut in two would not be found later."""
        return printable(redact(text, self._keys).replace(f"{self._checkout}/", "")).strip()
