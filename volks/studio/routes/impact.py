"""What an intent would touch, before anything runs."""

import asyncio
from contextlib import closing
from functools import cache

from fastapi import APIRouter

from orchestrator.changes.rehearsal import refusal
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import ImpactReport, Record
from orchestrator.index.watching import WatchedFolder
from orchestrator.site import assess_site_intent
from volks.agent.graph import graph_for
from volks.agent.threads import in_thread
from volks.config.settings import Settings
from volks.llm import advisor_for
from volks.studio.problems import documented
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import IntentBody


class Impact(Record):
    report: ImpactReport
    answer: str | None = None
    """The intent was a question about a content site, and this answers it."""
    refusal: str | None = None


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(tags=["impact"])
    # Two analyses at once would only index the same files twice.
    analyzing = asyncio.Lock()
    folder_at = cache(WatchedFolder)

    @routes.post("/impact", responses=documented(503))
    async def analyze_impact(body: IntentBody) -> Impact:
        """The report of `volks analyze`, for the working tree. Changes nothing."""
        settings = repositories.settings(body.repository)
        async with analyzing:
            return await in_thread(lambda: _analyze(body, settings, folder_at(settings.repo)))

    return routes


def _analyze(body: IntentBody, settings: Settings, folder: WatchedFolder) -> Impact:
    advisor = advisor_for(settings)
    site = assess_site_intent(
        settings.repo, body.intent, advisor, search_model=settings.search_model, extra_patterns=settings.site_patterns
    )
    if site and not site.open_ended:
        return Impact(report=site.report, answer=site.answer, refusal=site.refusal)
    context: dict[str, object] = {"target": body.target, "deprecate": body.deprecate, "max_tasks": settings.max_tasks}
    context |= {"has_agent": settings.has_agent, "check": settings.check}
    with closing(graph_for(settings)) as graph:
        return Impact(
            report=ImpactAnalyzer(folder, graph, advisor, refusal=refusal).analyze_intent(body.intent, context)
        )
