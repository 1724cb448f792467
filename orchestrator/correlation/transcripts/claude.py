"""A session of Claude Code, as kept under `~/.claude/projects`."""

import re

from orchestrator.correlation.trace import FileEvent, hunk_summary
from orchestrator.correlation.transcripts.json_value import JsonValue
from orchestrator.correlation.transcripts.session import Session

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_READING_TOOLS = ("Read", "Glob", "Grep", "LS", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch", "AskUserQuestion")
_NOT_FOLLOWED = {
    "Bash": "Shell commands, whose edits and tests are not traced,",
    "Task": "Sub-agents, whose own transcripts were not read,",
    "Agent": "Sub-agents, whose own transcripts were not read,",
}
_NOT_A_PERSON = ("isMeta", "isCompactSummary", "isSidechain")
_INJECTED = re.compile(
    r"\s*(?:<(?:command-|local-command-|bash-|system-reminder|ide_|task-notification|user-prompt-submit-hook)"
    r"|\[Request interrupted by user)"
)


def recognizes(records: list[JsonValue]) -> bool:
    return any(record["type"].text() in ("user", "assistant") and record["message"].members() for record in records)


def replay(records: list[JsonValue], session: Session) -> None:
    requests: dict[str, JsonValue] = {}
    seen = set()
    for record in records:
        # A resumed session may repeat its earlier lines.
        if (uuid := record["uuid"].text()) and uuid in seen:
            continue
        seen.add(uuid)
        session.enter(record["cwd"].text())
        if not session.name and (name := record["sessionId"].text()):
            session.name = f"claude/{name}"
        blocks = record["message"]["content"].items()
        results = [block for block in blocks if block["type"].text() == "tool_result"]
        if record["type"].text() == "assistant":
            for block in blocks:
                if block["type"].text() == "tool_use":
                    requests[block["id"].text()] = block
                    _take_request(block, session)
        elif results:
            # The line has one report, so with several results it is unknown whose it is.
            report = record["toolUseResult"].value or record["tool_use_result"].value if len(results) == 1 else None
            for result in results:
                _take_result(
                    requests.get(result["tool_use_id"].text(), JsonValue(None)), result, JsonValue(report), session
                )
        elif record["type"].text() == "user" and (text := _prompt(record)):
            session.prompt(text, record["timestamp"].time())


def _prompt(record: JsonValue) -> str:
    if any(record[flag].value for flag in _NOT_A_PERSON):
        return ""
    content = record["message"]["content"]
    texts = [content.text(), *(block["text"].text() for block in content.items())]
    return "\n".join(text for text in texts if not _INJECTED.match(text)).strip()


def _take_request(request: JsonValue, session: Session) -> None:
    tool, path = request["name"].text(), _path(request)
    if path and tool in (*_EDITING_TOOLS, "Read"):
        session.request(request["id"].text(), [path] if tool in _EDITING_TOOLS else [])
    elif tool in _NOT_FOLLOWED:
        session.count(_NOT_FOLLOWED[tool])
    elif tool not in _READING_TOOLS:
        session.count_unknown(tool)


def _take_result(request: JsonValue, result: JsonValue, report: JsonValue, session: Session) -> None:
    call, tool, path = request["id"].text(), request["name"].text(), _path(request)
    if not call:
        return
    if result["is_error"].value:
        session.fail(call)
    elif tool == "Read":
        session.succeed(call, [FileEvent("read", path)])
    elif tool in _EDITING_TOOLS:
        session.succeed(call, _deltas(report["filePath"].text() or path, report))
        session.count("Edits that the person altered before accepting them", report["userModified"].value is True)


def _deltas(path: str, report: JsonValue) -> list[FileEvent]:
    if report["type"].text() == "create" and isinstance(report["content"].value, str):
        return [FileEvent("blob-delta", path, "Created")]
    deltas = []
    for hunk in report["structuredPatch"].items():
        marks = [line.text()[:1] for line in hunk["lines"].items()]
        numbers = [hunk[key].value for key in ("oldStart", "oldLines", "newStart", "newLines")]
        if {"+", "-"} & set(marks) and all(isinstance(number, int) for number in numbers):
            deltas.append(FileEvent("hunk", path, hunk_summary("@@ -{},{} +{},{} @@".format(*numbers), marks)))
    return deltas


def _path(request: JsonValue) -> str:
    return request["input"]["file_path"].text() or request["input"]["notebook_path"].text()
