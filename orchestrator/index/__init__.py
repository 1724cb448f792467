"""Source files as facts: definitions, imports and uses, for one snapshot of a repository."""

from orchestrator.index.codebase import Codebase
from orchestrator.index.records import Call, Import, Keyword, Location, Mention, Parameter, SourceFile, Symbol, Use
from orchestrator.index.update import Progress

__all__ = [
    "Call",
    "Codebase",
    "Import",
    "Keyword",
    "Location",
    "Mention",
    "Parameter",
    "Progress",
    "SourceFile",
    "Symbol",
    "Use",
]
