"""A run's evidence: its packet, an analyzer's claims about that, and people's reviews of the claims."""

from orchestrator.correlation import Fault, InvalidDocumentError
from volks.evidence.analysis import analyze_packet
from volks.evidence.analyzers import AnalyzerFailedError, AnalyzerUnavailableError, analyzer_for
from volks.evidence.cases import Case
from volks.evidence.runs import packet_of
from volks.evidence.store import AnalysisStore, Review, StoredAnalysis

Ledger = AnalysisStore  # The released name.

__all__ = [
    "AnalyzerFailedError",
    "AnalyzerUnavailableError",
    "Case",
    "Fault",
    "InvalidDocumentError",
    "Ledger",
    "Review",
    "StoredAnalysis",
    "analyze_packet",
    "analyzer_for",
    "packet_of",
]
