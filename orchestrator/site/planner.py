"""The task planner: a message becomes an intent, and an intent a plan."""

import re
from contextlib import suppress
from datetime import date

from orchestrator.changes.actions import ActionPlan, estimate_impact, folder_reader, outcome, resolve_dependencies
from orchestrator.errors import ChangeError, InputError, Notice, VolksError
from orchestrator.ports import Extractor
from orchestrator.site.changes.additions import add_project
from orchestrator.site.changes.articles import add_content, update_content
from orchestrator.site.changes.builder import PlanBuilder
from orchestrator.site.changes.updates import generate_content, remove_project, update_project
from orchestrator.site.content.catalog import Catalog
from orchestrator.site.content.jekyll import Site
from orchestrator.site.content.names import comparable
from orchestrator.site.content.pages import page_paths, post_paths, read_pages
from orchestrator.site.language.intent import QUESTIONS, Intent, SiteIntentType
from orchestrator.site.language.parser import Vocabulary, parse
from orchestrator.site.language.patterns import DEFAULT_PATTERNS, Patterns

_MODEL_CONFIDENCE = 0.6


class TaskPlanner:
    """`patterns` replace the default ones. `extractor` is asked only for a missing name, and to write descriptions."""

    resolve_dependencies = staticmethod(resolve_dependencies)
    estimate_impact = staticmethod(estimate_impact)

    def __init__(self, patterns: Patterns = DEFAULT_PATTERNS, extractor: Extractor | None = None) -> None:
        self._patterns = patterns
        self._extractor = extractor
        self.warnings: list[Notice] = []
        """What the user should know about the last plan."""

    def parse_intent(self, message: str, context: Site | None = None) -> Intent:
        """With a site, its projects can be named without the word "project"."""
        try:
            intent = parse(message, self._patterns, _vocabulary(context, message) if context else Vocabulary())
        except re.error as error:
            raise InputError(f"A site pattern is not a regular expression: {error}") from None
        if self._extractor and not intent.entities.name and intent.type not in (*QUESTIONS, SiteIntentType.UNKNOWN):
            return _named_by_model(intent, self._extractor)
        return intent

    def plan_actions(self, intent: Intent, context: Site) -> ActionPlan:
        """A question has an empty plan. A request that cannot be met, or changes nothing, raises `ChangeError`."""
        builder, entities, today = PlanBuilder(), intent.entities, date.fromtimestamp(intent.timestamp)
        self.warnings = builder.warnings
        match intent.type:
            case SiteIntentType.UNKNOWN:
                raise ChangeError(str(intent.problem))
            case SiteIntentType.ADD_PROJECT:
                add_project(builder, _catalog(context, builder), entities, today)
            case SiteIntentType.UPDATE_PROJECT:
                update_project(builder, _catalog(context, builder), entities)
            case SiteIntentType.REMOVE_PROJECT:
                remove_project(builder, _catalog(context, builder), entities)
            case SiteIntentType.GENERATE_CONTENT:
                generate_content(builder, _catalog(context, builder), entities, today, self._extractor)
            case SiteIntentType.ADD_CONTENT:
                add_content(builder, context, entities, today)
            case SiteIntentType.UPDATE_CONTENT:
                update_content(builder, context, entities)
        plan = ActionPlan(intent=intent.raw_query, actions=builder.actions)
        changed = outcome(plan, folder_reader(context.root))
        if not changed and intent.type not in QUESTIONS:
            raise ChangeError("The site says this already, so there is nothing to change.")
        return plan


def _catalog(site: Site, builder: PlanBuilder) -> Catalog:
    catalog = Catalog(site)
    for error in catalog.broken.values():
        builder.warn(str(error))
    return catalog


def _vocabulary(site: Site, message: str) -> Vocabulary:
    # A broken file is reported by the plan that needs it, and must not stop other requests.
    projects, technologies, categories, titles = [], [], [], []
    with suppress(ChangeError):
        catalog = Catalog(site)
        projects = [name for project in catalog.projects for name in (project.name, project.id)]
        technologies = list(catalog.technologies)
        categories = [name for name in catalog.categories.values() if comparable(name) not in technologies]
    with suppress(ChangeError):
        if re.search(r"\b(?:post|page|article)\b", message, re.IGNORECASE):
            titles = [page.title for page in read_pages(site, post_paths(site) + page_paths(site))[0]]
    return Vocabulary(projects, titles, technologies, categories)


def _named_by_model(intent: Intent, extractor: Extractor) -> Intent:
    """The name counts only if the user wrote it."""
    wanted = {"name": "the name or title of the project, post or page"}
    try:
        name = extractor.extract(intent.raw_query, wanted).get("name")
    except VolksError:
        return intent
    if not isinstance(name, str) or name.strip().lower() in ("", "project", "post", "page"):
        return intent
    if name.strip().casefold() not in intent.raw_query.casefold() or name.strip() == intent.raw_query.strip():
        return intent
    entities = intent.entities.model_copy(update={"name": name.strip()})
    return intent.model_copy(update={"entities": entities, "confidence": _MODEL_CONFIDENCE})
