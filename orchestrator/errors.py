"""Errors and warnings. The codes (`ERR-003`, ...) are listed in docs/troubleshooting.md."""

from enum import StrEnum, auto

from pydantic import BaseModel


class VolksError(Exception):
    """The root of every error that Volks raises on purpose. Its text is one line, fit to show a user."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class InputError(VolksError):
    """Bad input or set-up, which the user can mend."""


class NotIndexedError(InputError):
    """A file or a name is not in the repository."""


class GraphUnavailableError(VolksError):
    """The knowledge graph cannot be reached (ERR-004)."""


class GraphTimeoutError(GraphUnavailableError):
    """A query ran out of time, and so did its retry (ERR-014)."""


class ChangeError(VolksError):
    """A change cannot be made as asked, and asking again would not help."""


class NoticeKind(StrEnum):
    """The warnings that some code treats specially."""

    CALLERS_BREAK = auto()
    EFFECT_LOST = auto()
    NO_TESTS = auto()
    NOTHING_PARALLEL = auto()
    PROBABLE_BREAK = auto()
    RENAMED_TOO = auto()
    TARGET_MOVED = auto()
    UNKNOWN_DEPENDENTS = auto()
    UNSETTLED_USE = auto()
    UNVERIFIABLE_FILE = auto()


class Notice(BaseModel, frozen=True, defer_build=True):
    """A warning. `code` is for people: an ERR code, or an upper-case word where none fits. Programs use `kind`."""

    code: str
    message: str
    kind: NoticeKind | None = None
