"""A message in a few words, for progress lines, `volks log` and Studio."""

from collections.abc import Callable
from typing import Any

from bus import CXPMessage
from orchestrator.text import counted, printable
from volks.protocol.words import plain

_LONGEST = 160


def is_escalation(message: CXPMessage) -> bool:
    """One that hands a decision up: to the PM, or to a person."""
    if message.subject == "task_result":
        return message.payload.get("outcome") != "done"
    return message.subject in ("scope_review", "approval_required", "delivery_failed")


def describe(message: CXPMessage) -> str:
    """One printable line. Anyone may write to the bus, so a payload of the wrong shape is described as empty."""
    try:
        text = _DESCRIBERS[message.subject](message.payload)
    except (KeyError, TypeError, AttributeError):
        text = ""
    if message.attempt > 1:
        text = f"(attempt {message.attempt}) {text}"
    line = printable(" ".join(str(text).split()))
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 3]}..."


def _assessment(payload: dict[str, Any]) -> str:
    found = f"{counted(len(payload['tasks']), 'task')}, {counted(len(payload['breaks']), 'breaking change')}"
    return str(payload["refusal"] or payload["answer"] or found)


def _tests(payload: dict[str, Any]) -> str:
    failures = payload.get("totals", {}).get("new_failures") or len(payload["new_failures"])
    if payload["passed"] or failures:
        return f"{payload['passed']} passed, {counted(failures, 'new failure')}"
    return str(payload["error"] or "no test ran")


def _combination(payload: dict[str, Any]) -> str:
    conflicts = [each["run_id"] for each in payload["placements"] if each["conflicts"]]
    fitting = f"{len(payload['placements']) - len(conflicts)} fit, {len(payload['rejected'])} rejected"
    return fitting + "".join(f", {run_id} conflicts" for run_id in conflicts)


def _ending(payload: dict[str, Any]) -> str:
    detail = payload["branch"] or payload["reason"]
    return f"{payload['status']}: {detail}" if detail else str(payload["status"])


_DESCRIBERS: dict[str, Callable[[dict[str, Any]], str]] = {
    "implement": lambda payload: payload["requirements"],
    "analyze_requirements": lambda payload: payload["requirements"],
    "scope_review": lambda payload: payload["task_summary"],
    "source_pinned": lambda payload: payload["error"] or payload["source"]["commit"][:10],
    "assess_impact": lambda payload: f"{payload['source']['repository']} at {payload['source']['commit'][:10]}",
    "impact_assessed": _assessment,
    "approval_required": lambda payload: "; ".join(map(plain, payload["reasons"])),
    "task": lambda payload: f"{payload['task_id']} {payload['task']['description']}",
    "task_activity": lambda payload: f"{payload['task_id']} {payload['text']}",
    "limit_over": lambda payload: f"{payload['task_id']} goes on",
    "task_result": lambda payload: f"{payload['task_id']} {payload['outcome']}: {payload['summary']}",
    "check_plan": lambda payload: "the plan that the lead task proposes",
    "plan_checked": lambda payload: payload["error"] or counted(payload["plan"]["total_tasks"], "more task"),
    "integrate": lambda payload: f"the work of {', '.join(patch['task_id'] for patch in payload['patches'])}",
    "integrated": lambda payload: payload["error"] or counted(len(payload["commits"]), "commit"),
    "verify": lambda payload: counted(len({path for patch in payload["patches"] for path in patch["files"]}), "file"),
    "tests_checked": _tests,
    "interfaces_checked": lambda payload: counted(len(payload["breaks"]), "breaking change"),
    "delivery_failed": lambda payload: f"{payload['subject']} for {payload['recipient']}: {payload['reason']}",
    "combine": lambda payload: counted(len(payload["runs"]), "run"),
    "combined": _combination,
    "find_collisions": lambda payload: counted(len(payload["items"]), "intent"),
    "collisions_found": lambda payload: f"{len(payload['after'])} to be made on top of another",
    "runs_needed": lambda payload: ", ".join(payload["run_ids"]),
    "run_reported": lambda payload: f"{payload['run_id']} {payload['status']}",
    "queue_needed": lambda payload: counted(len(payload["run_ids"]), "run"),
    "queue_pinned": lambda payload: payload["error"] or f"onto {payload['source']['commit'][:10]}",
    "run_finished": _ending,
}
