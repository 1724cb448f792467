"""Search, graph questions and recommendations over a site's projects."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from orchestrator.search.vector import Ranker
from orchestrator.site.content.catalog import Catalog, Project
from orchestrator.site.content.jekyll import Site
from orchestrator.site.content.names import comparable, in_words, slugify, spell_symbols
from orchestrator.site.relations import ItemType, Related, Relations

_PAGE_CHARACTERS = 600
_NEAREST = 5


class ProjectHit(Record):
    id: str
    name: str
    description: str
    technologies: list[str]
    category: str
    status: str
    path: str
    score: float


class SearchResults(Record):
    results: list[ProjectHit]
    source: Literal["ruvector", "keyword"]
    confidence: float
    """The best score, or 0 if nothing was found."""
    message: str | None = None


class GraphResults(Record):
    results: list[Related]
    source: Literal["graph", "unknown_query"]


class RelatedItems(Record):
    items: list[Related]
    source: Literal["graph", "unknown_type"]


class Recommendation(Record):
    type: ItemType
    value: str
    reason: str
    confidence: float


class Recommendations(Record):
    recommendations: list[Recommendation]
    source: Literal["recommender"] = "recommender"


class RuVectorBridge:
    """`model` is a folder with a sentence model; the default one is used if it has been downloaded.

    Where it cannot be used, keywords answer, or without `fallback_mode` the error is raised. A `ranker` replaces both.
    """

    def __init__(
        self, site: Site, *, model: Path | None = None, fallback_mode: bool = True, ranker: Ranker | None = None
    ) -> None:
        self.catalog = Catalog(site)
        self._relations = Relations(self.catalog)
        self._model, self._fallback_mode, self._ranker = model, fallback_mode, ranker

    def initialize(self) -> Ranker:
        """Loads the sentence model, once. The first search with a query calls it."""
        if not self._ranker:
            ranker = Ranker(fallback=self._fallback_mode)
            ranker.load_model(self._model)
            self._ranker = ranker
        return self._ranker

    def search_projects(
        self,
        query: str,
        *,
        category: str | None = None,
        technologies: Sequence[str] = (),
        status: str | None = None,
        limit: int = 5,
    ) -> SearchResults:
        """Filters ignore case and must all hold. An empty query gives every project that passes them, with score 1."""
        if limit < 1:
            raise InputError("The limit must be at least 1")
        projects = self.catalog.projects
        ranker = self.initialize() if query.strip() else Ranker()
        scores = ranker.scores(_searchable(query), list(map(_text, projects))) if query.strip() else []
        hits = [
            _hit(project, 1 if _is_exact(project, query) else score)
            for project, score in zip(projects, scores or [1] * len(projects), strict=True)
            if set(map(comparable, technologies)) <= set(map(comparable, project.technologies))
            and comparable(category or project.category) == comparable(project.category)
            and comparable(status or project.text("status")) == comparable(project.text("status"))
        ]
        best = sorted((hit for hit in hits if hit.score), key=lambda hit: -hit.score)[:limit]
        confidence = best[0].score if best else 0
        return SearchResults(results=best, source=ranker.source, confidence=confidence, message=ranker.message)

    def query_graph(self, query: str) -> GraphResults:
        """Answers "projects using X", "related to X", "projects in category X" and "technologies of X"."""
        results = self._relations.answer(query)
        return GraphResults(results=results or [], source="unknown_query" if results is None else "graph")

    def find_related(self, item_id: str, item_type: str) -> RelatedItems:
        """The projects closest to a `project`, that use a `technology`, or that are in a `category`."""
        match item_type:
            case "project":
                items = self._relations.near(self.catalog.resolve(item_id))[:_NEAREST]
            case "technology":
                items = self._relations.using([item_id])
            case "category":
                items = self._relations.in_category(item_id)
            case _:
                return RelatedItems(items=[], source="unknown_type")
        return RelatedItems(items=items, source="graph")

    def get_recommendations(
        self, *, technologies: Sequence[str] = (), category: str | None = None, recent_projects: Sequence[str] = ()
    ) -> Recommendations:
        """Projects to look at, technologies that go with the given ones, and a category where none is given."""
        recent = [self.catalog.resolve(name) for name in recent_projects]
        used = list(dict.fromkeys([*technologies, *(name for project in recent for name in project.technologies)]))
        similar = self._relations.like(used, [category or "", *(project.category for project in recent)])
        items = [item for item in similar if item.id not in {project.id for project in recent}][:_NEAREST]
        for item in (self._relations.companions(used) if used else self._relations.technologies())[:_NEAREST]:
            items.append(
                item.model_copy(update={"reason": f"goes with {in_words(used, 'or')}: {item.reason}"}) if used else item
            )
        if not category and (likely := self._relations.likely_category(used)):
            items += [item for item in self._relations.categories() if item.name == likely]
        return Recommendations(
            recommendations=[
                Recommendation(type=item.type, value=item.name, reason=item.reason, confidence=item.score)
                for item in items
            ]
        )


def _searchable(text: str) -> str:
    """The tokenizer drops symbols and single letters, which would leave nothing of C++ and C#."""
    return " ".join(slugify(word).replace("-", "") if spell_symbols(word) != word else word for word in text.split())


def _text(project: Project) -> str:
    bodies = [listing.page.source.body[:_PAGE_CHARACTERS] for listing in project.listings if listing.page]
    parts = (project.name, project.text("description"), ", ".join(project.technologies), project.category, *bodies)
    return _searchable(". ".join(part.strip().rstrip(".") for part in (*parts, *project.custom_text.values()) if part))


def _is_exact(project: Project, query: str) -> bool:
    return comparable(query) in map(comparable, [project.name, *project.technologies])


def _hit(project: Project, score: float) -> ProjectHit:
    return ProjectHit(
        id=project.id,
        name=project.name,
        description=project.text("description"),
        technologies=project.technologies,
        category=project.category,
        status=project.text("status"),
        path=project.listings[0].path,
        score=round(score, 3),
    )
