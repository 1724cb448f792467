"""Asks an analyzer once, and lets through only an answer that the validator accepts whole."""

from orchestrator.correlation import InvalidDocumentError, check_analysis, check_packet, read_document
from orchestrator.correlation.digest import canonical
from orchestrator.correlation.faults import Document
from orchestrator.errors import InputError, VolksError
from orchestrator.ports import Correlator
from volks.archive import RunFolder
from volks.evidence.analyzers import PRESETS, AnalyzerFailedError, AnalyzerUnavailableError
from volks.evidence.ledger import Ledger, StoredAnalysis
from volks.evidence.runs import packet_of
from volks.settings import Settings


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


def analyze_run(folder: RunFolder, settings: Settings, analyzer: Correlator | None) -> StoredAnalysis:
    """Analyzes the run's batch and stores the result. If that raises, the earlier analysis stays."""
    digest, batch = packet_of(folder, settings)["packetDigest"], packet_of(folder, settings, batch=True)
    analysis = analyze_packet(batch, analyzer)
    assert analyzer
    return Ledger(folder).store(batch, analysis, analyzer.name, digest)


def store_analysis(folder: RunFolder, settings: Settings, analysis: Document, analyzer: str) -> StoredAnalysis:
    """For an analysis that already exists, of the run's whole packet or of its batch. Raises `InvalidDocumentError`."""
    whole, batch = packet_of(folder, settings), packet_of(folder, settings, batch=True)
    packet = batch if analysis.get("packetDigest") == batch["packetDigest"] else whole
    if faults := check_analysis(packet, analysis):
        raise InvalidDocumentError(faults)
    return Ledger(folder).store(packet, analysis, analyzer, whole["packetDigest"])


def run_described_by(packet: Document, settings: Settings) -> RunFolder | None:
    """The archived run whose packet this valid one is, as the run stands now."""
    folder = find_run(packet["inputs"][0]["sessionId"], settings) if packet["inputs"] else None
    if folder and any(packet_of(folder, settings, batch=batch) == packet for batch in (False, True)):
        return folder
    return None


def find_run(name: str, settings: Settings) -> RunFolder | None:
    try:
        folder = RunFolder.find(settings.home, name)
    except InputError:
        return None
    return folder if folder.exists() else None
