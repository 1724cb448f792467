"""Shows a change before it is applied: line diffs, YAML changes by path, and a summary with its risk."""

from orchestrator.changes.preview.models import DiffLine, FileDiff, Hunk, Preview, YamlChange, YamlDiff
from orchestrator.changes.preview.previewer import ChangePreview

__all__ = ["ChangePreview", "DiffLine", "FileDiff", "Hunk", "Preview", "YamlChange", "YamlDiff"]
