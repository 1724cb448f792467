"""What a team counts as a break: the `[check]` table of its settings."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic import ConfigDict

from orchestrator.errors import InputError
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

    def require_matches(self, paths: Collection[str]) -> None:
        """Raises `InputError` for a mistyped pattern, which would make every name private in silence."""
        for text in self.public or ():
            if not text.startswith("!") and not any(map(_patterns([text]).match_file, paths)):
                raise InputError(f"Bad setting check.public: {text!r} matches no file")

    def excuse(self, change: BreakingChange) -> str | None:
        """Why the break does not fail a check, if it does not."""
        if change.entity in self.accept or f"{change.path}::{change.entity}" in self.accept:
            return "accepted"
        return "no certain caller is broken" if self.fail_on == "callers" and not change.certain_sites else None

    @cached_property
    def _public_files(self) -> "GitIgnoreSpec":
        return _patterns(self.public or [])


def _patterns(texts: list[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(texts)
    except ValueError as error:
        raise InputError(f"Bad setting check.public: {error}") from None


DEFAULT_POLICY = BreakPolicy.model_construct()
