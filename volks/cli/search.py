"""`volks search`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.errors import InputError
from orchestrator.text import printable
from volks.cli.common import AsJson, Repo, console, print_json

if TYPE_CHECKING:
    from orchestrator.search.vector import Ranker
    from volks.settings import Settings

MAX_QUERY_LENGTH = 2_000

Result = dict[str, Any]


def search(
    query: Annotated[str, typer.Argument(help="What to look for.", show_default=False)] = "",
    repo: Repo = Path(),
    technology: Annotated[list[str] | None, typer.Option(help="Only projects that use this; repeatable.")] = None,
    category: Annotated[str | None, typer.Option(help="Only projects of this category.")] = None,
    status: Annotated[str | None, typer.Option(help="Only projects with this status.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most results of each kind.")] = 10,
    keyword: Annotated[bool, typer.Option("--keyword", help="Use no sentence model, and download none.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search a site's projects, or a repository's symbols, earlier intents and requirements."""
    from orchestrator.search.vector import Ranker
    from orchestrator.site import RuVectorBridge, Site
    from orchestrator.site.audience import has_code
    from volks.settings import load_settings

    settings, filtered = load_settings(repo), bool(technology or category or status)
    query = query.encode(errors="replace").decode().strip()
    if not (query or filtered) or len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"Say what to search for, in at most {MAX_QUERY_LENGTH:,} characters")
    site, ranker = Site.find(repo), Ranker()
    bridge = RuVectorBridge(site, ranker=ranker) if site else None
    if filtered and not bridge:
        raise InputError(f"--technology, --category and --status filter a site's projects, and {repo} has no site")
    if query and not keyword:
        ranker.load_model(settings.search_model, on_download=console(stderr=True).print)
    results: list[Result] = []
    if bridge:
        found = bridge.search_projects(
            query, technologies=technology or (), category=category, status=status, limit=limit
        )
        results += [{"kind": "project", **hit.model_dump()} for hit in found.results]
    if not filtered and not (bridge and bridge.catalog.projects and not has_code(bridge.catalog.site)):
        results += _in_code(query, settings, ranker, limit)
    results.sort(key=lambda result: -result["score"])
    if as_json:
        confidence = results[0]["score"] if results else 0
        print_json({"results": results, "source": ranker.source, "confidence": confidence, "message": ranker.message})
    else:
        _print(results, ranker)


def _in_code(query: str, settings: "Settings", ranker: "Ranker", limit: int) -> list[Result]:
    from orchestrator.graph import KGDesignStore
    from orchestrator.index import Codebase
    from orchestrator.search.vector.code import search_code
    from volks.cli.indexing import indexing_progress
    from volks.knowledge import graph_for

    with closing(graph_for(settings)) as graph, indexing_progress() as progress:
        codebase = Codebase.open(settings.repo, graph, progress)
        design = KGDesignStore(graph, next(iter(settings.repositories))).items()
        return [hit._asdict() for hit in search_code(codebase, design, query, ranker, limit)]


def _print(results: list[Result], ranker: "Ranker") -> None:
    for result in results:
        place = f"{result['path']}:{result['line']}" if result.get("line") else result.get("run_id")
        line = f"{result['score']:.2f}  {result['kind']:<11}  {result['name']}  {place or result['description']}"
        print(printable(line).rstrip())
    count = f"{len(results)} found" if results else "Nothing found"
    console(stderr=True).print(printable(f"{count}. {ranker.message or f'Engine: {ranker.source}.'}"), style="dim")
