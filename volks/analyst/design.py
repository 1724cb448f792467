"""A whole reply as a `Design`, and whether it can be used."""

import re

from orchestrator.graph.design import story_of
from prompts import ANALYST_SYSTEM_PROMPT
from volks.analyst import parsers
from volks.protocol.messages import Design

_PLACEHOLDERS = tuple(dict.fromkeys(re.findall(r"<[a-z ]+>", ANALYST_SYSTEM_PROMPT)))


def parse_design(output: str, provider: str) -> Design:
    return Design(
        project_type=parsers.parse_project_type(output),
        technology=parsers.parse_technology(output),
        spec_metadata=parsers.parse_spec_metadata(output),
        user_stories=parsers.parse_user_stories(output),
        structured_requirements=parsers.parse_requirements(output),
        nfrs=parsers.parse_nfrs(output),
        provider=provider,
    )


def faults(design: Design, intent: str) -> list[str]:
    """Why nobody could build from this design. It judges form alone: a well-formed design may still be wrong."""
    found = []
    if not design.user_stories:
        found.append("USER_STORIES has no US-NNN entry")
    if not design.structured_requirements:
        found.append("REQUIREMENTS has no REQ-NNN-USn-NNN entry")
    criteria = {story["id"]: story["acceptance_criteria"] for story in design.user_stories}
    if bare := [story for story, listed in criteria.items() if not listed]:
        found.append(f"no acceptance criterion for {', '.join(bare)}")
    if orphans := [entry["id"] for entry in design.structured_requirements if story_of(entry["id"]) not in criteria]:
        found.append(f"no parent story for {', '.join(orphans)}")
    text = design.model_dump_json()
    if unfilled := [mark for mark in _PLACEHOLDERS if mark in text and mark not in intent]:
        found.append(f"not filled in: {', '.join(unfilled)}")
    return found


def summarise(design: Design) -> str:
    counts = (
        f"stories: {len(design.user_stories)}, requirements: {len(design.structured_requirements)}, "
        f"non-functional: {len(design.nfrs)}"
    )
    title = design.spec_metadata.get("title") or next((story["description"] for story in design.user_stories), "")
    return f"{title} ({counts}; by {design.provider})".strip()
