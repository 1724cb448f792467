"""The analyst Volk."""

import asyncio
from functools import cached_property

import structlog

from bus import Bus, CXPMessage
from orchestrator.errors import Notice, VolksError
from orchestrator.graph import Graph, KGDesignStore
from orchestrator.graph.names import origins_of, stored_name
from volks.agent.base import BaseVolk
from volks.agent.graph import graph_for
from volks.analyst.analysis import AnalystResult, by_model, by_rules
from volks.analyst.design import summarise
from volks.analyst.manifests import read_stack
from volks.analyst.prolog import prolog_facts
from volks.analyst.stack import Stack
from volks.config.settings import Settings
from volks.llm import Provider, provider_for
from volks.llm.provider import estimate_tokens
from volks.protocol.messages import Design, Implement, ScopeReview

# ERR-002. The impact analysis cuts at the same place, and gives the warning.
_ANALYSED_CHARACTERS = 10_000
_REMEMBERED_CHARACTERS = 2_000

log = structlog.get_logger()


class AnalystVolk(BaseVolk):
    alias = "U:BA"
    role = "Business Analyst"

    def __init__(self, settings: Settings, bus: Bus, provider: Provider | None = None) -> None:
        """`provider` takes the place of the one that the settings name."""
        super().__init__(settings, bus)
        self._provider = provider

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        if message.subject in ("implement", "analyze_requirements"):
            return await self._handle_analysis(message)
        raise self.unknown_subject(message)

    async def _handle_analysis(self, message: CXPMessage) -> list[CXPMessage]:
        request = Implement.read(message)
        analysis = await self._analyse(message, request)
        design = analysis.design
        storage_warnings = await asyncio.to_thread(self._store, message.session_id, request, design)
        await self.bus.remember(message.session_id, message.id, _history_entry(request, design))
        review = ScopeReview(
            **dict(request, warnings=[*request.warnings, *analysis.warnings, *storage_warnings]),
            **dict(design),
            task_summary=summarise(design),
            prolog_facts=prolog_facts(design),
            analyst_output=analysis.output,
            tokens=analysis.tokens,
        )
        return [review.following(message, "U:PM")]

    async def _analyse(self, message: CXPMessage, request: Implement) -> AnalystResult:
        intent = request.requirements.strip()[:_ANALYSED_CHARACTERS]
        stack = await asyncio.to_thread(read_stack, self.settings.local_repository(request.repository))
        provider = self._provider or await asyncio.to_thread(provider_for, self.settings)
        if provider is None:
            return by_rules(intent, stack)
        return await by_model(provider, self.settings, await self._context(message, stack), intent, stack)

    async def _context(self, message: CXPMessage, stack: Stack) -> str:
        lines = [f"Agent: {self.alias}", f"Role: {self.role}", f"Session: {message.session_id}"]
        if known := [f"{name}: {value}" for name, value in stack._asdict().items() if value]:
            lines += ["", "The repository's manifests show:", *known]
        history = await self.bus.history(message.session_id)
        while history and estimate_tokens(*history) > self.settings.context_tokens // 2:
            del history[0]
        if history:
            lines += ["", "Earlier in this session, oldest first:", *history]
        return "\n".join(lines)

    @cached_property
    def _graph(self) -> Graph:
        return graph_for(self.settings)

    def _store(self, session_id: str, request: Implement, design: Design) -> list[Notice]:
        """A failure of the graph is only a warning: the analysis is still sent on."""
        named = request.source.repository if request.source else request.repository
        try:
            origins = request.source.origins if request.source else self._origins_here(named)
            name = stored_name(self._graph, named or next(iter(self.settings.repositories), ""), origins)
            store = KGDesignStore(self._graph, name)
            store.store_intent(session_id, request.requirements)
            store.store_user_stories(session_id, design.user_stories)
            store.store_requirements(session_id, design.structured_requirements)
        except Exception as error:
            # Only Volks's own errors are known to hold no address or password.
            reason = str(error) if isinstance(error, VolksError) else type(error).__name__
            log.warning("design_not_stored", session_id=session_id, reason=reason)
            return [Notice(code="DESIGN_NOT_STORED", message=f"The requirements are not in the graph: {reason}")]
        return []

    def _origins_here(self, name: str | None) -> list[str]:
        local = self.settings.local_repository(name)
        return origins_of(local) if local else []


def _history_entry(request: Implement, design: Design) -> str:
    entries = [*design.user_stories, *design.structured_requirements]
    outline = "\n".join(f"{entry['id']}: {entry['description']}" for entry in entries)
    return f"Request: {request.requirements[:_REMEMBERED_CHARACTERS]}\n{outline[:_REMEMBERED_CHARACTERS]}"
