"""Structured logs: one JSON object a line, with the ids of the run and the message that is being handled."""

import json
import logging
import sys
from pathlib import Path

import structlog
from structlog.typing import Processor

from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings


def configure_logging(settings: Settings, file: Path | None) -> None:
    """Appends to `file`, which is in a run's folder; None is standard error."""
    handler = logging.FileHandler(file, encoding="utf-8") if file else logging.StreamHandler()
    keys = provider_keys(settings)
    # On a full disk, each lost line would print a traceback and bury the error that matters.
    logging.raiseExceptions = False
    common: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        lambda _, __, event: {"run_id": file.parent.name, **event} if file else event,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*common],
            processor=structlog.processors.JSONRenderer(
                lambda event, **options: json.dumps(redact(event, keys), **options)
            ),
        )
    )
    for name in ("volks", "bus"):
        logger = logging.getLogger(name)
        for old in logger.handlers:
            old.close()
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
    structlog.configure(
        processors=[*common, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("volks"),
    )


class LogRelay:
    """Passes the actors' output to standard error as whole JSON lines, though Ray may read a line in two parts."""

    def __init__(self) -> None:
        self._first_parts: dict[str, str] = {}

    def pass_on(self, actor: str, line: str) -> None:
        first_part = self._first_parts.pop(actor, "")
        if _is_event(first_part + line):
            # One write, or another thread's line could come before the line end.
            print(f"{first_part}{line}\n", end="", file=sys.stderr, flush=True)
        elif first_part:
            structlog.get_logger().warning("output from Ray", text=first_part)
            self.pass_on(actor, line)
        elif line.startswith("{"):
            self._first_parts[actor] = line
        elif line.strip() and not line.startswith(":"):  # Ray marks its own bookkeeping with a colon.
            structlog.get_logger().warning("output from Ray", text=line)


def _is_event(line: str) -> bool:
    try:
        return line.startswith("{") and "event" in json.loads(line)
    except ValueError:
        return False
