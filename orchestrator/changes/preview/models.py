"""A preview and its parts."""

from typing import Any, Literal

from pydantic import computed_field

from orchestrator.changes.actions import ActionPlan, PlanImpact
from orchestrator.impact.models import Record

ChangeType = Literal["create", "modify", "delete"]


class DiffLine(Record):
    type: Literal["+", "-", " "]
    line_number: int
    """Its line in the new file; for a removed line, in the old one."""
    content: str
    ending: str = "\n"
    """Empty for a last line without a line end."""


class Hunk(Record):
    header: str
    """As in a unified diff: `@@ -3,7 +3,8 @@`."""
    lines: list[DiffLine]


class FileDiff(Record):
    filepath: str
    change_type: ChangeType
    hunks: list[Hunk] = []
    notes: list[str] = []
    """What the lines cannot show: binary content, a new mode or encoding."""

    @property
    def line_diff(self) -> list[DiffLine]:
        return [line for hunk in self.hunks for line in hunk.lines]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> dict[str, int]:
        types = [line.type for line in self.line_diff]
        return {"lines_added": types.count("+"), "lines_removed": types.count("-")}


class YamlChange(Record):
    operation: Literal["add", "remove", "update"]
    path: list[str | int]
    old_value: Any = None
    new_value: Any = None


class YamlDiff(Record):
    filepath: str
    change_type: ChangeType
    yaml_diffs: list[YamlChange]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> dict[str, int]:
        done = [change.operation for change in self.yaml_diffs]
        return {
            "fields_added": done.count("add"),
            "fields_removed": done.count("remove"),
            "fields_modified": done.count("update"),
        }


class Preview(Record):
    intent: str = ""
    plan: ActionPlan | None = None
    changes: list[FileDiff]
    """One for every changed file, YAML included, so that a lost comment shows."""
    yaml_changes: list[YamlDiff]
    summary: PlanImpact
    formatted_output: str = ""
