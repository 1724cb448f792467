"""The public names of `orchestrator.impact.targeting.ranking`."""

from orchestrator.impact.targeting.ranking import Located, locate

__all__ = ["Located", "locate"]
