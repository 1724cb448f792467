"""Builds previews."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from orchestrator.changes.actions import ActionPlan, PlanImpact, Reader, folder_reader, outcome
from orchestrator.changes.preview.formatting import format_preview
from orchestrator.changes.preview.lines import diff_file
from orchestrator.changes.preview.models import FileDiff, Preview, YamlDiff
from orchestrator.changes.preview.structure import yaml_changes
from orchestrator.changes.yaml import YamlOperation, edit_yaml
from orchestrator.errors import InputError
from orchestrator.vcs.tree import File


class ChangePreview:
    """Previews changes to `files`, a folder or a reader. It writes nothing.

    `max_preview_lines` is per file and shortens only the text. With `colorize` None there is colour
    when standard output is a terminal and NO_COLOR is not set.
    """

    def __init__(
        self,
        files: Path | Reader = Path(),
        *,
        context_lines: int = 3,
        max_preview_lines: int = 500,
        colorize: bool | None = None,
    ) -> None:
        if min(context_lines, max_preview_lines) < 0:
            raise InputError("A number of lines cannot be negative")
        self._read = folder_reader(files) if isinstance(files, Path) else files
        self.context_lines = context_lines
        self.max_preview_lines = max_preview_lines
        self.colorize = sys.stdout.isatty() and not os.environ.get("NO_COLOR") if colorize is None else colorize

    def preview_file_change(self, filepath: str, new_content: str | bytes | None) -> FileDiff:
        """None deletes the file; empty content only empties it."""
        old = self._read(filepath)
        content = new_content.encode() if isinstance(new_content, str) else new_content
        new = None if content is None else File(content, bool(old and old.executable))
        return diff_file(filepath, old, new, self.context_lines)

    def preview_yaml_change(self, filepath: str, changes: list[YamlOperation]) -> YamlDiff:
        old = self._read(filepath)
        new = File(edit_yaml(filepath, old.content if old else None, changes))
        differences = yaml_changes(filepath, old, new)
        return YamlDiff(filepath=filepath, change_type="modify" if old else "create", yaml_diffs=differences)

    def preview_plan(self, plan: ActionPlan) -> Preview:
        return self.preview_files(outcome(plan, self._read), plan.intent).model_copy(update={"plan": plan})

    def preview_files(self, files: Mapping[str, File | None], intent: str = "") -> Preview:
        """Previews giving these paths this content; None deletes."""
        changes, structures = [], []
        for path, new in sorted(files.items()):
            if (old := self._read(path)) == new:
                continue
            change = diff_file(path, old, new, self.context_lines)
            changes.append(change)
            if change.hunks and (differences := yaml_changes(path, old, new)):
                structures.append(YamlDiff(filepath=path, change_type=change.change_type, yaml_diffs=differences))
        created, modified, deleted = (
            [change.filepath for change in changes if change.change_type == kind]
            for kind in ("create", "modify", "delete")
        )
        summary = PlanImpact.of(created=created, modified=modified, deleted=deleted)
        preview = Preview(intent=intent, changes=changes, yaml_changes=structures, summary=summary)
        return preview.model_copy(update={"formatted_output": self.format_preview(preview)})

    def format_preview(self, preview: Preview) -> str:
        return format_preview(preview, max_lines=self.max_preview_lines, colorize=self.colorize)
