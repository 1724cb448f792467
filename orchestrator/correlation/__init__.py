"""Evidence packets, and the validator for what an analyzer claims about them. Both documents are plain JSON data."""

from orchestrator.correlation.analyses import check_analysis
from orchestrator.correlation.digest import packet_digest
from orchestrator.correlation.faults import Fault, InvalidDocumentError
from orchestrator.correlation.packets import check_packet, labels
from orchestrator.correlation.reading import read_document

__all__ = [
    "Fault",
    "InvalidDocumentError",
    "check_analysis",
    "check_packet",
    "labels",
    "packet_digest",
    "read_document",
]
