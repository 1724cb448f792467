"""Edits to YAML files and front matter that change only the lines they must."""

from typing import TYPE_CHECKING

from orchestrator.changes.yaml.operations import Append, Remove, Set, YamlOperation

__all__ = ["Append", "Remove", "Set", "YamlOperation", "edit_yaml", "read_yaml"]

if TYPE_CHECKING:
    from orchestrator.changes.yaml.editor import edit_yaml, read_yaml
else:

    def __getattr__(name):
        """Every action plan needs the operations, and few need the parser."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from orchestrator.changes.yaml import editor

        return getattr(editor, name)
