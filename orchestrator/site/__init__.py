"""Requests about a Jekyll site: they are planned, or answered, without a model."""

from importlib import import_module
from typing import TYPE_CHECKING

from orchestrator.site.routing import assess_site_intent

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
