"""A design as Prolog facts."""

import re

from orchestrator.graph.design import story_of
from volks.protocol.messages import Design

_NEEDS_ESCAPE = re.compile(r"[^ -~]|['\\]")
_SHORT_ESCAPES = {"'": "\\'", "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def prolog_facts(design: Design) -> str:
    """One fact a line, in ASCII, so that it loads in any locale. Every argument is a quoted atom."""
    stories, requirements = design.user_stories, design.structured_requirements
    facts = [
        _fact("analysed_by", design.provider),
        _fact("project_type", design.project_type or "unknown"),
        *(_fact("technology", *pair) for pair in design.technology.items()),
        *(_fact("spec_metadata", *pair) for pair in design.spec_metadata.items()),
        *(_fact("user_story", story["id"], story["description"]) for story in stories),
        *(_fact("acceptance_criterion", s["id"], text) for s in stories for text in s["acceptance_criteria"]),
        *(_fact("requirement", r["id"], story_of(r["id"]) or "unknown", r["description"]) for r in requirements),
        *(_fact("nfr", entry["id"], entry["category"], entry["description"]) for entry in design.nfrs),
    ]
    return "".join(facts)


def _fact(predicate: str, *arguments: str) -> str:
    atoms = ", ".join(f"'{_NEEDS_ESCAPE.sub(_escaped, argument)}'" for argument in arguments)
    return f"{predicate}({atoms}).\n"


def _escaped(found: re.Match[str]) -> str:
    # Half a surrogate pair is no character, and SWI-Prolog refuses it.
    code = 0xFFFD if "\ud800" <= found[0] <= "\udfff" else ord(found[0])
    return _SHORT_ESCAPES.get(found[0], f"\\x{code:x}\\")
