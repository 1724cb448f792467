"""Edits to YAML files and front matter that change only the lines they must."""

from orchestrator.changes.yaml.editor import edit_yaml, read_yaml
from orchestrator.changes.yaml.operations import Append, Remove, Set, YamlOperation

__all__ = ["Append", "Remove", "Set", "YamlOperation", "edit_yaml", "read_yaml"]
