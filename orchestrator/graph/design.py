"""Intents, user stories and requirements in the knowledge graph."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from orchestrator.graph.interface import DesignItem, Graph

_INTENT_ID = "INTENT"
_STORY_NUMBER = re.compile(r"-US(\d{1,9})-", re.IGNORECASE)


class KGDesignStore:
    """One repository's design, by session. Storing the same thing again changes nothing."""

    def __init__(self, graph: Graph, repository: str) -> None:
        self._graph = graph
        self._repository = repository

    def store_intent(self, session_id: str, text: str) -> None:
        self._graph.put_design([DesignItem(self._repository, session_id, _INTENT_ID, "intent", text)])

    def store_user_stories(self, session_id: str, stories: Iterable[Mapping[str, Any]]) -> None:
        """Each story has `id`, `description` and, optionally, `acceptance_criteria`."""
        self._graph.put_design(
            [
                self._item(session_id, "story", story)._replace(
                    acceptance_criteria=tuple(story.get("acceptance_criteria", ()))
                )
                for story in stories
            ]
        )

    def store_requirements(self, session_id: str, requirements: Iterable[Mapping[str, Any]]) -> None:
        """Each has `id` and `description`. The id names the parent story: REQ-001-US2-003 belongs to US-002."""
        self._graph.put_design(
            [
                self._item(session_id, "requirement", requirement)._replace(parent=story_of(requirement["id"]))
                for requirement in requirements
            ]
        )

    def link_files(self, session_id: str, files: Mapping[str, Iterable[str]]) -> None:
        """Records which paths implement which ids. A story gets its requirements' files; unknown ids are ignored."""
        items = {item.id: item for item in self.items(session_id)}
        linked: dict[str, set[str]] = {}
        for item_id in files.keys() & items.keys():
            paths = set(files[item_id])
            linked.setdefault(item_id, set()).update(paths)
            if (story := items[item_id].parent) and story in items:
                linked.setdefault(story, set()).update(paths)
        self._graph.put_design([items[key]._replace(files=tuple(sorted(paths))) for key, paths in linked.items()])

    def items(self, session_id: str | None = None) -> list[DesignItem]:
        """What one session stored, or all sessions."""
        return self._graph.design(self._repository, session_id)

    def _item(self, session_id: str, kind: str, fields: Mapping[str, Any]) -> DesignItem:
        return DesignItem(self._repository, session_id, fields["id"], kind, fields["description"])


def story_of(requirement_id: str) -> str | None:
    found = _STORY_NUMBER.search(requirement_id)
    return f"US-{int(found[1]):03}" if found else None
