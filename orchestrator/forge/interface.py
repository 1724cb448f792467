"""What Volks asks of a forge. A merge request is called a pull request here too."""

from dataclasses import dataclass, field
from typing import Protocol

from orchestrator.errors import InputError


class ForgeError(InputError):
    """The forge refused a request, or could not be reached."""


@dataclass(frozen=True)
class Comment:
    author: str
    text: str


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    title: str
    text: str
    comments: list[Comment]


@dataclass(frozen=True)
class ProjectInfo:
    path: str
    default_branch: str
    can_push: bool
    http_url: str
    ssh_url: str


@dataclass(frozen=True)
class Head:
    """The branch that a pull request offers, which may be in a fork."""

    project: str
    branch: str


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    title: str
    body: str
    is_draft: bool


@dataclass(frozen=True)
class Thread:
    """An unresolved discussion. One about the whole pull request has no path."""

    comments: list[Comment]
    path: str | None = None
    line: int | None = None
    code: str = ""
    """The lines that were commented on, where the forge gives them."""


@dataclass(frozen=True)
class FailedCheck:
    name: str
    details: str


@dataclass(frozen=True)
class ReviewFeedback:
    threads: list[Thread] = field(default_factory=list)
    checks: list[FailedCheck] = field(default_factory=list)


class Forge(Protocol):
    """One project. Every method may be repeated without harm, and raises `ForgeError`."""

    def project(self, path: str | None = None) -> ProjectInfo:
        """This project, or another of the same forge."""

    def fork(self) -> ProjectInfo:
        """The user's fork, which is made if there is none."""

    def issue(self, number: int) -> Issue: ...

    def labelled(self, label: str, limit: int) -> list[int]:
        """The numbers of open issues, oldest first."""

    def find_pull_request(self, head: Head) -> PullRequest | None:
        """The open one."""

    def open_pull_request(self, head: Head, base: str, title: str, body: str, *, draft: bool) -> PullRequest:
        """Gives the open one instead, if there is one."""

    def update_pull_request(self, number: int, body: str, *, draft: bool) -> PullRequest: ...

    def feedback(self, number: int) -> ReviewFeedback: ...
