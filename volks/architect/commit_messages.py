"""Commit messages that describe the real diff, in the repository's own style."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from orchestrator.impact.models import AgentTask, IntentType
from orchestrator.impact.planner.change import is_imperative
from orchestrator.impact.planner.schedule import file_summary
from orchestrator.impact.wording import headline, listed
from orchestrator.text import counted, printable
from volks.protocol.gate import Integrate

_WIDTH = 72
_FILES_LISTED = 20
_LONGEST_REQUEST = 600
_PART_END = re.compile(r"[:;.] | \(| - ")
_CLAUSE_END = re.compile(r", | (?:so that|so|because|when|which|and|instead of|rather than) ")
_VERBS = {IntentType.BUGFIX: "Fix", IntentType.REFACTOR: "Refactor"}
_KINDS = {IntentType.BUGFIX: "fix", IntentType.REFACTOR: "refactor", IntentType.FEATURE: "feat"}


def _subject(request: Integrate, task: AgentTask, files: Sequence[str]) -> str:
    """The most telling wording that fits on a line."""
    kind = "refactor" if task.step else _KINDS.get(request.kind, "docs")
    if task.agent_type == "U:Qa":
        kind = "test"
    style = request.source.commit_style
    subjects = [style.apply(wording, kind, files) for wording in _wordings(request, task, files)]
    return printable(next((subject for subject in subjects if len(subject) <= _WIDTH), subjects[-1]))


def commit_message(request: Integrate, task: AgentTask, files: Sequence[str], run_id: str) -> str:
    subject = _subject(request, task, files)
    paragraphs = [subject]
    description = " ".join(task.description.split())
    if description.casefold() not in f"{subject} {' '.join(request.intent.split())}".casefold():
        paragraphs.append(textwrap.fill(description, _WIDTH))
    asked = textwrap.shorten(request.intent, _LONGEST_REQUEST, placeholder=" [cut]")
    paragraphs += [textwrap.fill(f"Request: {asked}", _WIDTH), _changes(request, files)]
    trailers = [f"Volks-Run: {run_id}", f"Volks-Task: {task.task_id} ({task.agent_type})"]
    if task.requirements:
        trailers.append(f"Volks-Requirements: {', '.join(task.requirements)}")
    return printable("\n\n".join([*paragraphs, "\n".join(trailers)])) + "\n"


def _wordings(request: Integrate, task: AgentTask, files: Sequence[str]) -> Iterator[str]:
    description = " ".join(task.description.split()).rstrip(".")
    tests = {each.path for each in request.edited if each.is_test}
    code = [path for path in files if path not in tests] or files
    names = [name for path in code for name in _definitions(request, path)]
    what = listed(names, 2) if names else file_summary(code)
    verb = "Test" if task.agent_type == "U:Qa" else _VERBS.get(request.kind, "Update")
    own_words = headline(request.summaries.get(task.task_id, "")).strip("*`").rstrip(".")
    if task.lead and is_imperative(own_words):
        yield own_words
    if sum(other.description == task.description for other in request.tasks) > 1:
        yield f"{description} in {file_summary(code)}"
    if task.step or is_imperative(description):
        yield description
        first_part = _PART_END.split(description)[0]
        clauses = [first_part[: end.start()] for end in _CLAUSE_END.finditer(first_part)]
        yield from (clause for clause in [first_part, *reversed(clauses)] if " " in clause)
    else:
        yield f"{verb} {what}: {description}"
    if names:
        yield f"{verb} {what} in {file_summary(code)}"
    yield f"{verb} {what}"
    yield f"{verb} {counted(len(files), 'file')}"


def _changes(request: Integrate, files: Sequence[str]) -> str:
    lines = []
    for path in files[:_FILES_LISTED]:
        names = _definitions(request, path)
        lines.append(f"- {path}: {listed(names)}" if names else f"- {path}")
    if len(files) > _FILES_LISTED:
        lines.append(f"- and {counted(len(files) - _FILES_LISTED, 'more file')}")
    return "\n".join(lines)


def _definitions(request: Integrate, path: str) -> list[str]:
    return [name for each in request.edited if each.path == path for name in each.definitions]
