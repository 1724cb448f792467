"""Transcripts of Claude Code and Codex. Neither maker promises its format, so what is not understood proves nothing."""

import json
from pathlib import Path
from typing import Any

from orchestrator.correlation.reading import decode_json
from orchestrator.correlation.trace import Trace
from orchestrator.correlation.transcripts import claude, codex
from orchestrator.correlation.transcripts.json_value import JsonValue
from orchestrator.correlation.transcripts.session import Session
from orchestrator.errors import InputError

MAX_TRANSCRIPT_BYTES = 200_000_000


def read_transcript(file: Path, repository: Path | None = None) -> Trace:
    """Paths become relative to `repository` if the session ran in it or above it, else to the session's own folder."""
    if file.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise InputError(f"{file} is larger than {MAX_TRANSCRIPT_BYTES:,} bytes")
    # Not splitlines(), which also splits at characters that JSON leaves unescaped.
    lines = [_parse(line) for line in decode_json(file.read_bytes()).split("\n") if line.strip()]
    records = [JsonValue(line) for line in lines if isinstance(line, dict)]
    agent = next((agent for agent in (codex, claude) if agent.recognizes(records)), None)
    if not agent:
        raise InputError(f"{file} is not a transcript of Claude Code or Codex, which hold one JSON object a line")
    session = Session(repository.as_posix() if repository else None)
    agent.replay(records, session)
    session.count("Lines that could not be read", len(lines) - len(records))
    return session.trace(fallback_name=file.stem)


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
