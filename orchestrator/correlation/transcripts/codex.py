"""A rollout of Codex, as kept under `~/.codex/sessions`."""

import json
import re

from orchestrator.correlation.trace import Link, hunk_summary
from orchestrator.correlation.transcripts.record import Record
from orchestrator.correlation.transcripts.session import Session

_LINE_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_HUNK_POSITION = re.compile(r"^(@@ -[\d,]+ \+[\d,]+ @@).*$", re.MULTILINE)
_INJECTED = re.compile(r"\s*(?:<[A-Za-z_ ]+>|# AGENTS\.md instructions)")


def recognizes(records: list[Record]) -> bool:
    return any(record["type"].text() in _LINE_TYPES and record["payload"].members() for record in records)


def replay(records: list[Record], session: Session) -> None:
    # The paginated history has no prompt events. Its prompts must be told from the context that shares their role.
    has_prompt_events = any(record["payload"]["type"].text() == "user_message" for record in records)
    for record in records:
        payload, time = record["payload"], record["timestamp"].time()
        match record["type"].text(), payload["type"].text():
            case "session_meta", _:
                session.name = session.name or (payload["id"].text() and f"codex/{payload['id'].text()}")
                session.enter(payload["cwd"].text())
            case "turn_context", _:
                session.enter(payload["cwd"].text())
            case "event_msg", "user_message":
                session.prompt(payload["message"].text(), time)
            case "response_item", "message" if not has_prompt_events and (text := _prompt(payload)):
                session.prompt(text, time)
            case "response_item", "custom_tool_call" | "function_call" | "local_shell_call":
                _take_request(payload, session)
            case "event_msg", "patch_apply_end":
                _take_outcome(payload, session)


def _prompt(message: Record) -> str:
    texts = [block["text"].text() for block in message["content"].items()] if message["role"].text() == "user" else []
    return "\n".join(text for text in texts if not _INJECTED.match(text)).strip()


def _take_request(call: Record, session: Session) -> None:
    try:
        arguments = Record(json.loads(call["arguments"].text()))
    except (ValueError, RecursionError):
        arguments = call
    words = [arguments["input"], arguments["cmd"], arguments["command"], *arguments["command"].items()]
    patch = "\n".join(word.text() for word in words)
    if "*** Begin Patch" in patch:
        session.request(call["call_id"].text(), [path.strip() for path in _PATCHED_FILE.findall(patch)])
    else:
        session.count("Other tool calls, whose reads, edits and tests are not traced,")


def _take_outcome(end: Record, session: Session) -> None:
    call, changes = end["call_id"].text(), end["changes"]
    if not session.has_request(call):
        session.request(call, list(changes.members()))
    if end["success"].value is True and end["status"].text() in ("", "completed"):
        session.succeed(call, [delta for path in changes.members() for delta in _deltas(path, changes[path])])
    else:
        session.fail(call)


def _deltas(path: str, change: Record) -> list[Link]:
    if whole := {"add": "Created", "delete": "Deleted"}.get(change["type"].text()):
        return [Link("blob-delta", path, whole)]
    moved = change["move_path"].text()
    deltas = [Link("blob-delta", path, "Moved away"), Link("blob-delta", moved, "Moved here")] if moved else []
    _, *parts = _HUNK_POSITION.split(change["unified_diff"].text())
    for position, body in zip(parts[::2], parts[1::2], strict=True):
        marks = [line[:1] for line in body.split("\n")]
        if {"+", "-"} & set(marks):
            deltas.append(Link("hunk", moved or path, hunk_summary(position, marks)))
    return deltas
