"""A task in words: the request, the requirements, and what happened before."""

from collections.abc import Iterable

from orchestrator.graph.design import story_of
from prompts import load_prompt
from volks.engines.model.excerpts import fenced
from volks.llm.provider import BYTES_PER_TOKEN
from volks.protocol.messages import Design, TaskOrder

_ROLES = {"U:Cd": "role_coder", "U:Qa": "role_qa", "U:Ar": "role_architect"}


def role_prompt(order: TaskOrder) -> str:
    return load_prompt(_ROLES[order.task.agent_type])


def assignment(order: TaskOrder, tokens: int) -> str:
    """Takes at most about `tokens`: a long part loses its middle."""
    technology = (f"{key}: {value}" for key, value in order.design.technology.items() if value.lower() != "unknown")
    parts = {
        "The request": order.intent,
        "Your task": order.task.description,
        "The files that you own": _bullets(order.task.target_files),
        "Requirements": _bullets(_requirements(order.design, order.task.requirements)),
        "Acceptance criteria": _bullets(_criteria(order.design, order.task.requirements)),
        "Technology": _bullets(technology),
        "Done by earlier tasks": _bullets(order.earlier),
        "Why the last attempt was not accepted": fenced("", order.feedback).strip() if order.feedback else "",
    }
    sizes = fair_shares(
        {title: len(text.encode(errors="replace")) for title, text in parts.items()}, tokens * BYTES_PER_TOKEN
    )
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
