"""The actions of one request, as they are gathered."""

from collections.abc import Sequence
from typing import Any

from orchestrator.changes.actions import Action, ActionType, Write, YamlEdit
from orchestrator.changes.yaml import YamlOperation
from orchestrator.changes.yaml.editor import front_matter
from orchestrator.changes.yaml.file import YamlFile
from orchestrator.errors import ChangeError, Notice
from orchestrator.site.content.pages import Page


class PlanBuilder:
    """Each action depends on the one before it, so data comes before the page that shows it."""

    def __init__(self) -> None:
        self.actions: list[Action] = []
        self.warnings: list[Notice] = []

    def edit_yaml(self, path: str, steps: Sequence[YamlOperation]) -> None:
        if path.endswith(".json"):
            raise ChangeError(f"{path} is JSON, and Volks edits only YAML")
        if steps:
            self._add(ActionType.EDIT_YAML, path, YamlEdit(steps=list(steps)))

    def create(self, path: str) -> None:
        self._add(ActionType.CREATE_FILE, path, Write(content=b""))

    def create_page(self, path: str, fields: dict[str, Any], body: str, like: Page | None) -> None:
        start = front_matter(fields, like.source if like else YamlFile.read(path, b""))
        page = start.with_body(f"\n{body}\n" if body else "")
        self._add(ActionType.CREATE_FILE, path, Write(content=page.to_bytes()))

    def write_body(self, page: Page, body: str) -> None:
        """Must come before any edit of the same page's front matter, which it would undo."""
        self._add(ActionType.EDIT_FILE, page.path, Write(content=page.source.with_body(body).to_bytes()))

    def append_to_body(self, page: Page, paragraph: str) -> None:
        body = page.source.body.rstrip("\n")
        self.write_body(page, f"{body}\n\n{paragraph}\n" if body else f"\n{paragraph}\n")

    def delete(self, path: str) -> None:
        self._add(ActionType.DELETE_FILE, path, None)

    def warn(self, message: str) -> None:
        if (notice := Notice(code="SITE", message=message)) not in self.warnings:
            self.warnings.append(notice)

    def _add(self, kind: ActionType, path: str, operation: Write | YamlEdit | None) -> None:
        after = [action.id for action in self.actions[-1:]]
        number = len(self.actions) + 1
        self.actions.append(Action(id=f"act_{number}", type=kind, target=path, operation=operation, dependencies=after))
