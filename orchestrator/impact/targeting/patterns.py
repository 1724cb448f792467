"""Spells out a rename by pattern, such as `get_*` to `fetch_*`."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.errors import ChangeError
from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.requests.parser import MAX_REQUESTS, Request
from orchestrator.impact.requests.references import Reference
from orchestrator.impact.targeting import lookup
from orchestrator.index import Codebase


def spelled_out(codebase: Codebase, request: Request) -> list[Request]:
    """One request for each definition that matches; the request itself if it has no pattern."""
    if "*" not in request.subject.name:
        return [request]
    if request.action != "rename" or "*" not in (request.to or ""):
        raise ChangeError(f"{request.subject.name} can only be renamed, to another pattern with a *")
    found = [*_matches(codebase, request)]
    if not found:
        raise ChangeError(f"Nothing matches {request.subject}")
    if len(found) > MAX_REQUESTS:
        raise ChangeError(f"{request.subject} matches more than {MAX_REQUESTS} names. Say in which file or class")
    return found


def _matches(codebase: Codebase, request: Request) -> Iterator[Request]:
    start, _, end = request.subject.name.partition("*")
    for name in sorted(codebase.names()):
        if name.startswith(start) and name.endswith(end) and len(name) > len(start + end) and not name.endswith("__"):
            to = (request.to or "").replace("*", name[len(start) : len(name) - len(end)])
            for target in lookup.find(codebase, replace(request.subject, name=name)):
                is_wanted = request.subject.within or not belongs_to_tests(codebase, target.path)
                if target.symbol and not target.parameter and is_wanted:
                    yield replace(request, subject=Reference(str(target)), to=to)
