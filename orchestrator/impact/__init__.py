"""What an intent touches, and a plan for it."""

from importlib import import_module
from typing import TYPE_CHECKING

from orchestrator.impact.models import (
    AffectedFile,
    AgentTask,
    BreakingChange,
    BreakingType,
    Candidate,
    ChosenTest,
    ClassInterface,
    CompatibilityResult,
    FunctionInterface,
    ImpactReport,
    ImpactScope,
    ImpactSeverity,
    IntentClassification,
    IntentType,
    InterfaceContract,
    ParallelPlan,
    Place,
    Refactoring,
    Target,
    TaskBranch,
)

if TYPE_CHECKING:
    from orchestrator.impact.analyzer import ImpactAnalyzer
    from orchestrator.impact.interfaces import InterfaceVerifier
    from orchestrator.impact.planner import ParallelPlanner

__all__ = [
    "AffectedFile",
    "AgentTask",
    "BreakingChange",
    "BreakingType",
    "Candidate",
    "ChosenTest",
    "ClassInterface",
    "CompatibilityResult",
    "FunctionInterface",
    "ImpactAnalyzer",
    "ImpactReport",
    "ImpactScope",
    "ImpactSeverity",
    "IntentClassification",
    "IntentType",
    "InterfaceContract",
    "InterfaceVerifier",
    "ParallelPlan",
    "ParallelPlanner",
    "Place",
    "Refactoring",
    "Target",
    "TaskBranch",
]

_HOMES = {"ImpactAnalyzer": "analyzer", "InterfaceVerifier": "interfaces", "ParallelPlanner": "planner"}


def __getattr__(name: str) -> object:
    """Loads the index and the ranker only for those who need more than the models."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
