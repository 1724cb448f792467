"""What a team counts as a break: the `[check]` table of its settings."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic import ConfigDict

from orchestrator.impact.models import BreakingChange, Record

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class BreakPolicy(Record):
    model_config = ConfigDict(extra="forbid")

    public: list[str] | None = None
    """The files that outsiders import from, as in .gitignore. None: all that look public. Empty: an application."""
    fail_on: Literal["breaks", "callers"] = "breaks"
    accept: list[str] = []
    """Breaks that are meant, each as `name` or `path::name`."""

    def may_be_public(self, path: str) -> bool:
        return self.public is None or self._public_files.match_file(path)

    def excuse(self, change: BreakingChange) -> str | None:
        """Why the break does not fail a check, if it does not."""
        if change.entity in self.accept or f"{change.path}::{change.entity}" in self.accept:
            return "accepted"
        return "no certain caller is broken" if self.fail_on == "callers" and not change.certain_sites else None

    @cached_property
    def _public_files(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.public or [])


DEFAULT_POLICY = BreakPolicy.model_construct()
