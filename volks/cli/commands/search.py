"""`volks search`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from orchestrator.text import printable
from volks.cli.common import AsJson, Repo, note, print_json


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
    from orchestrator.index.live import LiveIndex
    from orchestrator.search.vector import Ranker
    from volks.agent.graph import graph_for
    from volks.cli.render.indexing import indexing_progress
    from volks.client.search import checked_query, describe_result, search_repository
    from volks.config.settings import load_settings

    settings, ranker = load_settings(repo), Ranker()
    filters: dict[str, Any] = {"technologies": technology or (), "category": category, "status": status}
    query = checked_query(query, filtered=any(filters.values()))
    if query and not keyword:
        ranker.load_model(settings.search_model, on_download=note)
    with closing(graph_for(settings)) as graph, indexing_progress() as progress:
        results = search_repository(
            query, settings, LiveIndex(settings.repo, graph, progress), ranker, limit=limit, **filters
        )
    if as_json:
        confidence = results[0]["score"] if results else 0
        print_json({"results": results, "source": ranker.source, "confidence": confidence, "message": ranker.message})
        return
    for result in results:
        print(printable(describe_result(result)))
    count = f"{len(results)} found" if results else "Nothing found"
    note(f"{count}. {ranker.message or f'Engine: {ranker.source}.'}")
