"""Plans whose parallel tasks never own the same file."""

from orchestrator.impact.planner.parallel import ParallelPlanner

__all__ = ["ParallelPlanner"]
