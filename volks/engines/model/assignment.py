"""A task in words: the request, the requirements, and what happened before."""

from collections.abc import Iterable

from orchestrator.graph.design import story_of
from orchestrator.impact.planner.layout import key_words
from prompts import load_prompt
from volks.config.settings import Settings
from volks.engines.model.excerpts import code_block
from volks.llm.provider import BYTES_PER_TOKEN
from volks.protocol.messages import Design
from volks.protocol.tasks import TaskOrder

_ROLES = {"U:Cd": "role_coder", "U:Qa": "role_qa", "U:Ar": "role_architect"}


def role_prompt(order: TaskOrder) -> str:
    return load_prompt("role_lead" if order.task.lead else _ROLES[order.task.agent_type])


def lead_prompt(settings: Settings, how: str) -> str:
    """`how` says how this engine hands a plan in."""
    return load_prompt("lead_plan", max_tasks=str(settings.max_tasks), how=how)


def assignment(order: TaskOrder, tokens: int) -> str:
    """Takes at most about `tokens`: a long part loses its middle."""
    task, design = order.task, order.design
    technology = (f"{key}: {value}" for key, value in design.technology.items() if value.lower() != "unknown")
    files = "The likeliest files" if task.lead else "Your files (other tasks run at the same time, so keep to these)"
    parts = {
        "The request": order.intent,
        "Your task": "" if task.lead or task.description in order.intent else task.description,
        files: _bullets(task.target_files),
        "Where to look": _bullets(task.hints),
        "Broken by the change so far": _bullets(map(str, order.broken_callers)),
        "The likeliest tests": _bullets(order.test_files),
        "Requirements": _bullets(_informative(order, _requirements(design, task.requirements))),
        "Acceptance criteria": _bullets(_informative(order, _criteria(design, task.requirements))),
        "Technology": _bullets(technology),
        "Done by earlier tasks": _bullets(order.earlier),
        "What is still wrong": code_block(order.feedback) if order.feedback else "",
        **order.notes,
    }
    needs = {title: len(text.encode(errors="replace")) for title, text in parts.items()}
    sizes = fair_shares(needs, tokens * BYTES_PER_TOKEN)
    return "\n\n".join(f"## {title}\n\n{shortened(text, sizes[title])}" for title, text in parts.items() if text)


def fair_shares(needs: dict[str, int], total: int) -> dict[str, int]:
    """Small needs are met in full, and the large ones split what is left."""
    shares: dict[str, int] = {}
    for key in sorted(needs, key=needs.__getitem__):
        shares[key] = max(0, min(needs[key], total // (len(needs) - len(shares))))
        total -= shares[key]
    return shares


def shortened(text: str, size: int) -> str:
    """To about `size` bytes. The start says what was asked, and the end of a test's output what went wrong."""
    data = text.encode(errors="replace")
    if len(data) <= size:
        return text
    start, end = data[: size // 2], data[len(data) - size // 2 :]
    return f"{start.decode(errors='ignore')}\n[...]\n{end.decode(errors='ignore')}"


def _informative(order: TaskOrder, entries: list[str]) -> list[str]:
    """The rules only reword the request. From them, an agent learns at most which part of it is its own."""
    if order.design.provider == "rules":
        has_a_part = 0 < len(order.task.requirements) < len(order.design.structured_requirements)
        return entries if has_a_part else []
    said = set(key_words(order.intent))
    return [entry for entry in entries if not said.issuperset(key_words(entry.partition(": ")[2]))]


def _requirements(design: Design, assigned: list[str]) -> list[str]:
    """Those of the task, or all if the plan gave it none. Every task is held to the non-functional ones."""
    functional = [entry for entry in design.structured_requirements if entry["id"] in assigned]
    entries = [*(functional or design.structured_requirements), *design.nfrs]
    return [f"{entry['id']}: {entry['description']}" for entry in entries]


def _criteria(design: Design, assigned: list[str]) -> list[str]:
    wanted = {*assigned, *map(story_of, assigned)}
    stories = [story for story in design.user_stories if story["id"] in wanted] or design.user_stories
    return [f"{story['id']}: {text}" for story in stories for text in story.get("acceptance_criteria", [])]


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
