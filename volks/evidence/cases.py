"""What claims are made about: a run, or a packet from anywhere else. Each has its own `AnalysisStore`."""

from dataclasses import dataclass, replace
from typing import Self

from orchestrator.correlation import InvalidDocumentError, check_analysis, check_packet
from orchestrator.correlation.faults import Document
from orchestrator.errors import InputError
from orchestrator.ports import Correlator
from volks.client.archive import RunFolder
from volks.config.settings import Settings
from volks.evidence.analysis import analyze_packet
from volks.evidence.runs import packet_of
from volks.evidence.store import AnalysisStore, StoredAnalysis


@dataclass(frozen=True)
class Case:
    whole: Document
    batch: Document
    """What an analyzer is given."""
    ledger: AnalysisStore
    run_id: str | None = None

    @classmethod
    def of_run(cls, folder: RunFolder, settings: Settings) -> Self:
        whole, batch = packet_of(folder, settings), packet_of(folder, settings, batch=True)
        return cls(whole, batch, AnalysisStore(folder.path), folder.run_id)

    @classmethod
    def of_packet(cls, packet: Document, settings: Settings) -> Self:
        """The packet of a run, as that stands now, shares the run's store. Raises `InvalidDocumentError`."""
        if faults := check_packet(packet):
            raise InvalidDocumentError(faults)
        folder = find_run(packet["inputs"][0]["sessionId"], settings) if packet["inputs"] else None
        run = cls.of_run(folder, settings) if folder else None
        if run and packet in (run.whole, run.batch):
            return replace(run, batch=packet)
        digest = packet["packetDigest"].removeprefix("sha256:")
        return cls(packet, packet, AnalysisStore(settings.home / "packets" / digest))

    def analyze(self, analyzer: Correlator | None) -> StoredAnalysis:
        """Raises as `analyze_packet` does, and then the earlier analysis stays."""
        analysis = analyze_packet(self.batch, analyzer)
        assert analyzer
        return self.store(analysis, analyzer.name)

    def store(self, analysis: Document, analyzer: str) -> StoredAnalysis:
        """Takes an analysis of the whole or of the batch. Raises `InvalidDocumentError`."""
        packet = self.batch if analysis.get("packetDigest") == self.batch["packetDigest"] else self.whole
        if faults := check_analysis(packet, analysis):
            raise InvalidDocumentError(faults)
        return self.ledger.store(packet, analysis, analyzer, self.whole["packetDigest"])


def find_run(name: str, settings: Settings) -> RunFolder | None:
    try:
        folder = RunFolder.find(settings.home, name)
    except InputError:
        return None
    return folder if folder.exists() else None
