"""Breaking changes: predicted from an intent, and detected between two snapshots.

Both name a break by the same (type, path, entity), so that what was approved can be compared with what was done.
"""

from orchestrator.impact.interfaces.breaks import verify_compatibility
from orchestrator.impact.interfaces.prediction import predict_breaks
from orchestrator.impact.interfaces.verifier import InterfaceVerifier

__all__ = ["InterfaceVerifier", "predict_breaks", "verify_compatibility"]
