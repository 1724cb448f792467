"""Renames, moves and removals that need no model. See docs/reference/intents.md."""

from orchestrator.changes.refactorings.sequence import first_step, refactor

__all__ = ["first_step", "refactor"]
