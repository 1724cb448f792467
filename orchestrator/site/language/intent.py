"""A request about a site, once it is understood."""

from enum import StrEnum
from typing import Literal

from orchestrator.impact.models import Record


class SiteIntentType(StrEnum):
    ADD_PROJECT = "ADD_PROJECT"
    UPDATE_PROJECT = "UPDATE_PROJECT"
    REMOVE_PROJECT = "REMOVE_PROJECT"
    ADD_CONTENT = "ADD_CONTENT"
    UPDATE_CONTENT = "UPDATE_CONTENT"
    SEARCH_PROJECTS = "SEARCH_PROJECTS"
    QUERY_GRAPH = "QUERY_GRAPH"
    GENERATE_CONTENT = "GENERATE_CONTENT"
    UNKNOWN = "UNKNOWN"


QUESTIONS = (SiteIntentType.SEARCH_PROJECTS, SiteIntentType.QUERY_GRAPH)


class Entities(Record):
    name: str | None = None
    """The project, post or page that is meant."""
    kind: Literal["post", "page"] | None = None
    technologies: list[str] = []
    """To add, or to search for."""
    dropped_technologies: list[str] = []
    fields: dict[str, str] = {}
    """New values, or a search's filters, by the user's word for the field: description, category, status..."""
    labels: list[str] = []
    """Words before "project", as in "a Rust project". Only the site can tell what they are."""
    text: str | None = None
    """Prose for the body of a page."""
    replaces_body: bool = False
    old_text: str | None = None
    """The words of the body that `text` replaces."""
    query: str | None = None


class Intent(Record):
    type: SiteIntentType
    confidence: float
    """A rule of thumb: 0.5 for a matched phrase, more as its parts are found. Not a probability."""
    entities: Entities
    raw_query: str
    timestamp: float
    """Seconds since the epoch. It dates a new post."""
    problem: str | None = None
    """Why the type is UNKNOWN."""
