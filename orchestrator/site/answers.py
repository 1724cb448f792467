"""Answers to questions about a site, as plain text."""

import re

from orchestrator.errors import ChangeError
from orchestrator.site.bridge import ProjectHit, RuVectorBridge
from orchestrator.site.content.catalog import Project
from orchestrator.site.content.names import comparable
from orchestrator.site.language.intent import Entities, Intent, SiteIntentType

_MAX_MATCHES = 10


def answer(intent: Intent, bridge: RuVectorBridge) -> str:
    if intent.type == SiteIntentType.SEARCH_PROJECTS:
        if intent.entities.name:
            return _profile(bridge.catalog.resolve(intent.entities.name))
        return _search(intent.entities, bridge)
    question = intent.entities.query or ""
    try:
        found = bridge.query_graph(question)
    except ChangeError:
        # "Projects related to cooking" names a topic, not a project.
        _, related_to, topic = question.rstrip("?.").partition("related to ")
        if not related_to or any(comparable(topic) in comparable(one.name) for one in bridge.catalog.projects):
            raise
        return _search(Entities(query=topic), bridge)
    if found.source == "unknown_query":
        return _search(Entities(query=question), bridge)
    return "\n".join(f"{item.name}: {item.reason}" for item in found.results) or "No project matches."


def _search(entities: Entities, bridge: RuVectorBridge) -> str:
    """A word that the site has as a technology, category or status filters; any other is searched for."""
    catalog = bridge.catalog
    filters, technologies, words, flags = dict(entities.fields), [], [], []
    known = catalog.technologies | catalog.categories | catalog.statuses
    query = re.sub(r"^(?:are|is|in) ", "", entities.query or "")
    for term in filter(None, (" ".join(entities.labels), *entities.technologies, query)):
        for part in [term] if term == query or comparable(term) in known else term.split():
            if comparable(part) in catalog.technologies:
                technologies.append(part)
            elif comparable(part) in catalog.statuses:
                filters["status"] = part
            elif comparable(part) in catalog.categories and part != entities.query:
                filters["category"] = part
            elif part.lower() in catalog.flags:
                flags.append(part.lower())
            elif part in entities.labels and (status := _only_one_with(part, catalog.statuses)):
                filters["status"] = status
            else:
                words.append(part)
    if "or" in words:
        technologies, words = [], technologies + words
    found = bridge.search_projects(
        " ".join(words),
        technologies=technologies,
        category=filters.get("category"),
        status=filters.get("status"),
        limit=len(catalog.projects) + 1,
    )
    flagged = {project.id for project in catalog.projects if all(map(project.has_flag, flags))}
    hits = [hit for hit in found.results if hit.id in flagged][: _MAX_MATCHES if words else None]
    lines = list(map(_line, hits)) or ["No project matches."]
    return "\n".join([*lines, found.message] if found.message else lines)


def _only_one_with(word: str, names: dict[str, str]) -> str | None:
    """Where "active" stands for "Active Development"."""
    matches = [name for key, name in names.items() if comparable(word) == key.split()[0]]
    return matches[0] if len(matches) == 1 else None


def _profile(project: Project) -> str:
    facts = {role: project.text(role) for role in ("description", "status", "url", "repository")}
    facts |= {"category": project.category, "technologies": ", ".join(project.technologies)}
    return "\n".join([project.name, *(f"  {role}: {text}" for role, text in facts.items() if text)])


def _line(hit: ProjectHit) -> str:
    technologies = f" ({', '.join(hit.technologies)})" if hit.technologies else ""
    return f"{hit.name}{technologies}: {hit.description}".removesuffix(": ")
