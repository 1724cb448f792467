"""A rollout of Codex, as kept under `~/.codex/sessions`."""

import json
import re

from orchestrator.correlation.trace import FileEvent, hunk_summary
from orchestrator.correlation.transcripts.json_value import JsonValue
from orchestrator.correlation.transcripts.session import Session

_LINE_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
# Kinds of record that hold neither a person's prompt nor an edit, or only repeat one.
_IRRELEVANT = re.compile(
    r"world_state|compacted|(context_?)?compact\w*|token_\w+|task_\w+|turn_\w+|thread_\w+|item_started"
    r"|(agent_?|user)?message|(agent_)?reasoning\w*|\w+_output|additional_tools|ghost_snapshot|plan(_update)?"
    r"|web_?search\w*|exec_command_\w+|commandexecution|mcp_?tool_?call\w*|patch_apply_begin|error|warning",
    re.IGNORECASE,
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_HUNK_POSITION = re.compile(r"^(@@ -[\d,]+ \+[\d,]+ @@).*$", re.MULTILINE)
_INJECTED = re.compile(r"\s*(?:<[A-Za-z_ ]+>|# AGENTS\.md instructions)")


def recognizes(records: list[JsonValue]) -> bool:
    return any(record["type"].text() in _LINE_TYPES and record["payload"].members() for record in records)


def replay(records: list[JsonValue], session: Session) -> None:
    # The paginated history has no prompt events. Its prompts must be told from the context that shares their role.
    has_prompt_events = any(record["payload"]["type"].text() == "user_message" for record in records)
    # An edit that a script makes has an id of its own, and is recorded after the call of that script.
    patching_call = ""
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
                patching_call = _take_request(payload, session)
            case "event_msg", "patch_apply_end":
                _take_outcome(payload["call_id"].text(), payload, payload["success"].value is True, session)
            case "event_msg", "item_completed" if payload["item"]["type"].text() == "FileChange":
                item = payload["item"]
                _take_outcome(patching_call or item["id"].text(), item, item["status"].text() == "completed", session)
                patching_call = ""
            case line_type, payload_type:
                kind = payload["item"]["type"].text() or payload_type or line_type
                if not _IRRELEVANT.fullmatch(kind):
                    session.count_unknown(kind)


def _prompt(message: JsonValue) -> str:
    texts = [block["text"].text() for block in message["content"].items()] if message["role"].text() == "user" else []
    return "\n".join(text for text in texts if not _INJECTED.match(text)).strip()


def _take_request(call: JsonValue, session: Session) -> str:
    """The call's id if it holds a patch."""
    try:
        arguments = JsonValue(json.loads(call["arguments"].text()))
    except (ValueError, RecursionError):
        arguments = call
    words = [arguments["input"], arguments["cmd"], arguments["command"], *arguments["command"].items()]
    patch = "\n".join(word.text() for word in words)
    if "*** Begin Patch" not in patch:
        session.count("Other tool calls, whose reads, edits and tests are not traced,")
        return ""
    if "\n*** End Patch" not in patch:  # It is a string in a script.
        patch = patch.replace("\\n", "\n")
    session.request(call["call_id"].text(), [path.strip() for path in _PATCHED_FILE.findall(patch)])
    return call["call_id"].text()


def _take_outcome(call: str, end: JsonValue, succeeded: bool, session: Session) -> None:
    changes = end["changes"]
    if not session.has_request(call):
        session.request(call, list(changes.members()))
    if succeeded and end["status"].text() in ("", "completed"):
        session.succeed(call, [delta for path in changes.members() for delta in _deltas(path, changes[path])])
    else:
        session.fail(call)


def _deltas(path: str, change: JsonValue) -> list[FileEvent]:
    if whole := {"add": "Created", "delete": "Deleted"}.get(change["type"].text()):
        return [FileEvent("blob-delta", path, whole)]
    moved = change["move_path"].text()
    deltas = (
        [FileEvent("blob-delta", path, "Moved away"), FileEvent("blob-delta", moved, "Moved here")] if moved else []
    )
    _, *parts = _HUNK_POSITION.split(change["unified_diff"].text())
    for position, body in zip(parts[::2], parts[1::2], strict=True):
        marks = [line[:1] for line in body.split("\n")]
        if {"+", "-"} & set(marks):
            deltas.append(FileEvent("hunk", moved or path, hunk_summary(position, marks)))
    return deltas
