"""Decides whether a request is meant for the site or for the code beside it."""

import re
from contextlib import suppress

from orchestrator.errors import ChangeError
from orchestrator.site.changes.articles import find_page
from orchestrator.site.content.catalog import Catalog
from orchestrator.site.content.jekyll import Site
from orchestrator.site.language.intent import QUESTIONS, Intent, SiteIntentType
from orchestrator.site.language.matching import Phrase
from orchestrator.site.language.parser import MAX_REQUEST_LENGTH, NEGATED

_CODE = (".py", ".go", ".rs", ".java", ".kt", ".c", ".cpp", ".cs", ".swift", ".php", ".ts", ".tsx", ".jsx")
# Most sites have some of these for their own build, so they count only beside a site that has its own folder.
_TOOLING = (".js", ".mjs", ".rb", ".sh")
_NAMES_THE_SITE = re.compile(r"\b(?:portfolio|jekyll|blog|(?:my|the|our) (?:web ?)?site)\b", re.IGNORECASE)
_NAMES_CODE = re.compile(
    r"\b(?:function|method|class|module|parameter|argument|variable|constant|endpoint|route|handler|field|column"
    r"|model|tests?|bug|exception|traceback|refactor|script|plugin|import)\b"
    r"|[a-z]_[a-z]|\w\(\)|\w\.(?:py|rb|go|rs|tsx?|s?css|sh)\b|/[\w-]+\.js\b"
)
_INTRODUCES_A_NAME = re.compile(r"\b(?:project|post|page|article)(?::| (?:(?:called|named|titled) |[\"“A-Z]))")


def is_for_site(intent: Intent, site: Site) -> bool:
    """Beside code, words such as "project" and "page" are not enough: the request must point at the site."""
    request = intent.raw_query.strip()[:MAX_REQUEST_LENGTH].partition("\n\n")[0]
    unquoted = Phrase.of(request.replace("`", " ")).masked
    if intent.type == SiteIntentType.UNKNOWN:
        if _NAMES_CODE.search(unquoted) or "`" in request:
            return False
        about_projects = intent.problem == NEGATED and re.search(r"\b(?:project|post)\b", unquoted)
        return bool(about_projects) or not has_code(site)
    if _NAMES_THE_SITE.search(unquoted) or not has_code(site):
        return True
    projects, knows_it = _projects(site, intent, unquoted)
    introduced = bool(_INTRODUCES_A_NAME.search(unquoted))
    if knows_it or intent.type == SiteIntentType.ADD_PROJECT:
        return knows_it or (projects and (introduced or "project" not in unquoted))
    if _NAMES_CODE.search(unquoted):
        return False
    if intent.type in QUESTIONS:
        return projects and bool(re.search(r"\b(?:projects?|technologies|related to)\b", unquoted, re.IGNORECASE))
    if intent.type == SiteIntentType.ADD_CONTENT:
        return introduced or bool(re.search(r"\b(?:post|article) (?:about|on) ", unquoted))
    if intent.type == SiteIntentType.UPDATE_CONTENT:
        return introduced or _has_page(site, intent)
    return projects and (introduced or bool(re.search(r"[A-Z\"]\S* project\b", unquoted)))


def has_code(site: Site) -> bool:
    suffixes = _CODE + _TOOLING if site.folder else _CODE
    ignored = (f"{site.folder}/" if site.folder else "_", "assets/")
    return any(path.endswith(suffixes) and not path.startswith(ignored) for path in site.files(""))


def _projects(site: Site, intent: Intent, request: str) -> tuple[bool, bool]:
    """Whether the site shows projects, and whether the request plainly names one of them."""
    try:
        catalog = Catalog(site)
    except ChangeError:
        return True, False
    name = intent.entities.name or ""
    # "Rename parser to reader" is about code, even where a project is called Parser.
    is_plain = "project" in request or " " in name or (not name.islower() and "`" not in intent.raw_query)
    return bool(catalog.shelves or catalog.pages), is_plain and bool(name and catalog.named(name))


def _has_page(site: Site, intent: Intent) -> bool:
    with suppress(ChangeError):
        return bool(find_page(site, intent.entities))
    return False
