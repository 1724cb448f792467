"""Requests about a Jekyll site: they are planned, or answered, without a model."""

from orchestrator.site.bridge import RuVectorBridge
from orchestrator.site.content.jekyll import Site
from orchestrator.site.language.patterns import DEFAULT_PATTERNS
from orchestrator.site.planner import TaskPlanner
from orchestrator.site.routing import SiteAssessment, assess_site_intent

__all__ = ["DEFAULT_PATTERNS", "RuVectorBridge", "Site", "SiteAssessment", "TaskPlanner", "assess_site_intent"]
