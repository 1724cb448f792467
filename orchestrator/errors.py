"""Errors and warnings. The codes (`ERR-003`, ...) are listed in docs/capabilities.md."""

from pydantic import BaseModel


class VolksError(Exception):
    """The root of every error that Volks raises on purpose. Its text is one line, fit to show a user."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class InputError(VolksError):
    """Bad input or set-up, which the user can mend."""


class GraphUnavailableError(VolksError):
    """The knowledge graph cannot be reached (ERR-004)."""


class GraphTimeoutError(GraphUnavailableError):
    """A query ran out of time, and so did its retry (ERR-014)."""


class ChangeError(VolksError):
    """A change cannot be made as asked, and asking again would not help."""


class Notice(BaseModel, frozen=True):
    """A warning. `code` is one of the ERR codes, or a short upper-case word where none fits."""

    code: str
    message: str
