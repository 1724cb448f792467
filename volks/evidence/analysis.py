"""Asks an analyzer once, and lets through only an answer that the validator accepts whole."""

from orchestrator.correlation import InvalidDocumentError, check_analysis, check_packet, read_document
from orchestrator.correlation.digest import canonical
from orchestrator.correlation.faults import Document
from orchestrator.errors import VolksError
from orchestrator.ports import Correlator
from volks.evidence.analyzers import PRESETS, AnalyzerFailedError, AnalyzerUnavailableError


def analyze_packet(packet: Document, analyzer: Correlator | None) -> Document:
    """Raises `AnalyzerUnavailableError`, `AnalyzerFailedError` or `InvalidDocumentError`."""
    if faults := check_packet(packet):
        raise InvalidDocumentError(faults)
    if not analyzer:
        choices = ", ".join(["model", *PRESETS])
        raise AnalyzerUnavailableError(f"No analyzer is configured: set analyzer to {choices} or a command line")
    try:
        answer = analyzer.correlate(canonical(packet))
    except (VolksError, OSError) as error:
        raise AnalyzerFailedError(str(error)) from None
    analysis = read_document(answer, "analysis")
    if faults := check_analysis(packet, analysis):
        raise InvalidDocumentError(faults)
    return analysis
