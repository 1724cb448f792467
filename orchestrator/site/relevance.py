"""Decides whether a request is meant for the site or for the code beside it."""

import re

from orchestrator.errors import ChangeError
from orchestrator.impact.file_kinds import is_program
from orchestrator.site.changes.articles import find_page
from orchestrator.site.content.catalog import Catalog
from orchestrator.site.content.jekyll import Site
from orchestrator.site.language.intent import QUESTIONS, Intent, SiteIntentType
from orchestrator.site.language.matching import Phrase
from orchestrator.site.language.parser import MAX_REQUEST_LENGTH, NEGATED, NOT_UNDERSTOOD

# A site at the top of a repository has such files and folders for its own upkeep.
_UPKEEP_SUFFIXES = (".js", ".mjs", ".cjs", ".rb", ".sh")
_UPKEEP_FOLDERS = ("_", "assets/", "bin/", "scripts/", "tools/", "test/", "tests/")

_NAMES_THE_SITE = re.compile(r"\b(?:blog post|(?:to|from|on|in) (?:my|the|our) (?:portfolio|blog|(?:web ?)?site))\b")
_NAMES_CODE = re.compile(
    r"\b(?:function|method|class|module|parameter|argument|variable|constant|endpoint|route|handler|field|column"
    r"|model|test|bug|exception|traceback|refactor|script|plugin|import|API)s?\b"
    r"|[a-z]_[a-z]|\w\(\)|\w\.(?:py|rb|go|rs|tsx?|s?css|sh)\b|\b[a-z][\w-]*\.js\b"
)
_NAMED = r"(?::| (?:called |named |titled |[\"A-Z]))"
_NAMES_A_PROJECT = re.compile(rf"\bproject(?:{_NAMED}| about )|\b(?:the|my) [A-Z\"][^,.]{{0,80}} project\b")
_NAMES_AN_ARTICLE = re.compile(rf"\b(?:post|page|article){_NAMED}|\b(?:post|article) (?:about|on) ")
_ASKS_ABOUT_PROJECTS = re.compile(
    r"\b(?:projects|project (?:about|that|using)(?= )|technologies|related to)\b", re.IGNORECASE
)


def is_for_site(intent: Intent, site: Site) -> bool:
    """Beside code, words such as "project" and "page" are not enough: the request must point at the site."""
    request = intent.raw_query.strip()[:MAX_REQUEST_LENGTH].partition("\n\n")[0]
    unquoted = Phrase.of(request.replace("`", " ")).masked
    if _points_at_content(intent, site, unquoted):
        return True
    if _NAMES_CODE.search(unquoted) or "`" in request:
        return False
    return bool(_NAMES_THE_SITE.search(unquoted)) or not has_code(site)


def has_code(site: Site) -> bool:
    """Whether the repository is more than its site."""
    programs = filter(is_program, site.files(""))
    if site.folder:
        return any(not path.startswith(f"{site.folder}/") for path in programs)
    return any(not path.endswith(_UPKEEP_SUFFIXES) and not path.startswith(_UPKEEP_FOLDERS) for path in programs)


def _points_at_content(intent: Intent, site: Site, request: str) -> bool:
    if intent.problem == NOT_UNDERSTOOD:
        return False
    if intent.type == SiteIntentType.ADD_CONTENT:
        return bool(_NAMES_AN_ARTICLE.search(request))
    if intent.type == SiteIntentType.UPDATE_CONTENT:
        return _has_page(site, intent)
    try:
        catalog = Catalog(site)
    except ChangeError:
        return bool(_NAMES_A_PROJECT.search(request))
    name = intent.entities.name or ""
    if intent.problem == NEGATED:
        name = next((one.name for one in catalog.projects if request.rstrip(".!").endswith(f" {one.name}")), "")
    # "Rename parser to reader" is about code, even where a project is called Parser.
    is_plain = "project" in request or " " in name or (not name.islower() and "`" not in intent.raw_query)
    if name and catalog.named(name) and (is_plain or not has_code(site)):
        return True
    sign = _ASKS_ABOUT_PROJECTS if intent.type in QUESTIONS else _NAMES_A_PROJECT
    return bool((catalog.groups or catalog.pages) and sign.search(request))


def _has_page(site: Site, intent: Intent) -> bool:
    try:
        find_page(site, intent.entities)
    except ChangeError:
        return False
    return True
