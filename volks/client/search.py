"""Searches whatever a repository has: a site's projects, or symbols, earlier intents and requirements."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError
from orchestrator.graph import DesignItem, Graph
from orchestrator.graph.names import design_of, origins_of
from orchestrator.index.live import LiveIndex
from orchestrator.search.vector import Ranker
from orchestrator.search.vector.code import search_code
from orchestrator.site import RuVectorBridge, Site
from orchestrator.site.relevance import has_code
from orchestrator.vcs.repository import Repository
from volks.config.settings import Settings

MAX_QUERY_LENGTH = 2_000

Result = dict[str, Any]


def checked_query(query: str, *, filtered: bool = False) -> str:
    query = query.encode(errors="replace").decode().strip()
    if not (query or filtered) or len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"Say what to search for, in at most {MAX_QUERY_LENGTH:,} characters")
    return query


def search_repository(
    query: str,
    settings: Settings,
    index: LiveIndex,
    ranker: Ranker,
    *,
    limit: int,
    **filters: Any,
) -> list[Result]:
    """Best first. `filters` are those of `RuVectorBridge.search_projects`."""
    site, filtered = Site.find(settings.repo), any(filters.values())
    if filtered and not site:
        raise InputError(f"--technology, --category and --status filter a site's projects; {settings.repo} has no site")
    results: list[Result] = []
    only_projects = filtered
    if site:
        bridge = RuVectorBridge(site, ranker=ranker)
        found = bridge.search_projects(query, limit=limit, **filters)
        results += [{"kind": "project", **hit.model_dump()} for hit in found.results]
        only_projects = filtered or (bool(bridge.catalog.projects) and not has_code(site))
    if not only_projects:
        with index.current() as codebase:
            design = _stored_design(codebase.graph, settings.repo)
            results += [hit._asdict() for hit in search_code(codebase, design, query, ranker, limit)]
    return sorted(results, key=lambda result: -result["score"])


def _stored_design(graph: Graph, folder: Path) -> list[DesignItem]:
    """Runs store theirs for the whole repository."""
    with suppress(InputError):
        folder = Repository(folder).root
    return design_of(graph, folder.name, origins_of(folder))


def describe_result(result: Result) -> str:
    place = f"{result['path']}:{result['line']}" if result.get("line") else result.get("run_id")
    return f"{result['score']:.2f}  {result['kind']:<11}  {result['name']}  {place or result['description']}".rstrip()
