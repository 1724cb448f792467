"""What an intent would touch, and what would stand in a run's way, before anything runs."""

import asyncio
import re
from contextlib import closing
from functools import cache

from fastapi import APIRouter

from orchestrator.changes.rehearsal import refusal
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import ImpactReport, Record, Target
from orchestrator.index.watching import WatchedFolder
from orchestrator.site import assess_site_intent
from orchestrator.text import decode_text
from orchestrator.vcs.repository import Repository
from volks.agent.graph import graph_for
from volks.agent.threads import in_thread
from volks.architect.assessment import engine_for
from volks.config.settings import Settings, analysis_context
from volks.llm import ModelAdvisor, advisor_for
from volks.studio.problems import documented
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import IntentBody


class Obstacles(Record):
    lacks_agent: bool = False
    """The change needs a model or a coding agent, and the team has neither."""
    uncommitted: list[Target] = []
    """Targets that HEAD lacks, so that a run finds them only with `include_uncommitted`."""


class Impact(Record):
    report: ImpactReport
    answer: str | None = None
    """The intent was a question about a content site, and this answers it."""
    refusal: str | None = None
    obstacles: Obstacles = Obstacles()
    is_exact: bool = False
    """It is a refactoring or an edit of a site, which Volks makes by itself."""


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(tags=["impact"])
    # Two analyses at once would only index the same files twice.
    analyzing = asyncio.Lock()
    folder_at = cache(WatchedFolder)

    @routes.post("/impact", responses=documented(503))
    async def analyze_impact(body: IntentBody) -> Impact:
        """The report of `volks analyze`, for the working tree. Changes nothing."""
        settings, has_agent = repositories.settings(body.repository), await repositories.has_agent(body.repository)
        async with analyzing:
            folder = await in_thread(lambda: folder_at(settings.repo))
            return await in_thread(lambda: _analyze(body, settings, folder, advisor_for(settings), has_agent=has_agent))

    @routes.post("/obstacles", responses=documented(503))
    async def find_obstacles(body: IntentBody) -> Obstacles:
        """That part of the impact alone. Calls no model, and analyzes nothing if there can be none."""
        settings, has_agent = repositories.settings(body.repository), await repositories.has_agent(body.repository)
        if has_agent and not await in_thread(lambda: Repository(settings.repo).has_uncommitted_changes()):
            return Obstacles()
        async with analyzing:
            folder = await in_thread(lambda: folder_at(settings.repo))
            return await in_thread(lambda: _analyze(body, settings, folder, None, has_agent=has_agent).obstacles)

    return routes


def _analyze(
    body: IntentBody, settings: Settings, folder: WatchedFolder, advisor: ModelAdvisor | None, *, has_agent: bool
) -> Impact:
    if body.plan:
        body.plan.check(settings.max_tasks)
    elif not body.each:
        patterns, model = settings.site_patterns, settings.search_model
        site = assess_site_intent(settings.repo, body.intent, advisor, search_model=model, extra_patterns=patterns)
        if site and not site.open_ended:
            return Impact(report=site.report, answer=site.answer, refusal=site.refusal, is_exact=True)
    context = body.model_dump(include={"target", "deprecate", "each", "plan"})
    context |= analysis_context(settings) | {"has_agent": has_agent}
    with closing(graph_for(settings)) as graph:
        report = ImpactAnalyzer(folder, graph, advisor, refusal=refusal).analyze_intent(body.intent, context)
    needs_agent = bool(report.plan.tasks) and engine_for(report, settings) not in ("draft", "spec")
    uncommitted = _only_uncommitted(report.targets, Repository(settings.repo))
    obstacles = Obstacles(lacks_agent=needs_agent and not has_agent, uncommitted=uncommitted)
    return Impact(report=report, obstacles=obstacles, is_exact=bool(report.refactorings))


def _only_uncommitted(targets: list[Target], repository: Repository) -> list[Target]:
    changed = set(repository.uncommitted_files())
    return [each for each in targets if each.path in changed and not _is_in(repository.committed(each.path), each)]


def _is_in(content: bytes | None, target: Target) -> bool:
    """Whether the file exists, and has every word of the target's name."""
    if content is None:
        return False
    name = re.findall(r"\w+", f"{target.symbol or ''} {target.parameter or ''}")
    return set(name) <= set(re.findall(r"\w+", decode_text(content)))
