"""What an intent says, read without looking at any code."""

from orchestrator.impact.requests.entities import extract_entities
from orchestrator.impact.requests.parser import Request, parse_requests
from orchestrator.impact.requests.references import Reference

__all__ = ["Reference", "Request", "extract_entities", "parse_requests"]
