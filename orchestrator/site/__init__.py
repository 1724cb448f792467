"""Requests about a Jekyll site: they are planned, or answered, without a model."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.ports import Extractor
from orchestrator.site.content.location import site_folder

__all__ = ["DEFAULT_PATTERNS", "RuVectorBridge", "Site", "SiteAssessment", "TaskPlanner", "assess_site_intent"]

_MODULES = {
    "DEFAULT_PATTERNS": "language.patterns",
    "RuVectorBridge": "bridge",
    "Site": "content.jekyll",
    "SiteAssessment": "assessment",
    "TaskPlanner": "planner",
}

if TYPE_CHECKING:
    from orchestrator.site.assessment import SiteAssessment
    from orchestrator.site.bridge import RuVectorBridge
    from orchestrator.site.content.jekyll import Site
    from orchestrator.site.language.patterns import DEFAULT_PATTERNS
    from orchestrator.site.planner import TaskPlanner
else:

    def __getattr__(name):
        """Every intent passes through this package, so what only a site needs is loaded on first use."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def assess_site_intent(
    root: Path,
    message: str,
    extractor: Extractor | None = None,
    *,
    search_model: Path | None = None,
    extra_patterns: Mapping[str, Sequence[str]] | None = None,
) -> "SiteAssessment | None":
    """None if there is no site, or the request is about code. Writes nothing in `root`, and downloads nothing."""
    if (folder := site_folder(root)) is None:
        return None
    from orchestrator.site.assessment import assess
    from orchestrator.site.content.jekyll import Site

    return assess(Site(root, folder), message, extractor, search_model, extra_patterns or {})
