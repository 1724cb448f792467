"""GitLab, hosted or not, through python-gitlab."""

import re
from http import HTTPStatus
from itertools import islice
from typing import Any

import requests
from gitlab import Gitlab, GitlabError
from gitlab.const import AccessLevel

from orchestrator.forge.client import MAX_COMMENTS, PAGE_SIZE
from orchestrator.forge.failures import TIMEOUT, ForgeClient, RequestFailedError, retried
from orchestrator.forge.interface import (
    Comment,
    FailedCheck,
    Head,
    Issue,
    ProjectInfo,
    PullRequest,
    ReviewFeedback,
    Thread,
)
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token
from orchestrator.text import decode_text, without_colours

_DRAFT = re.compile(r"^(draft:|\[draft\]|\(draft\))\s*", re.IGNORECASE)
_LOG_SECTION = re.compile(r"section_(start|end):\S+")
_LOG_LINES_KEPT = 60

Attributes = dict[str, Any]


class GitLabForge(ForgeClient):
    def __init__(self, project: Project, token: Token | None) -> None:
        super().__init__(project, token)
        # A bearer token may be a personal one or that of a `glab` login.
        self._gitlab = Gitlab(
            project.server,
            oauth_token=token.value if token else None,
            timeout=TIMEOUT,
            per_page=PAGE_SIZE,
            keep_base_url=True,
        )
        self._gitlab.session.hooks["response"].append(_stop_at_rate_limit)
        self._project = self._gitlab.projects.get(project.path, lazy=True)

    def translate(self, error: Exception) -> RequestFailedError | None:
        if isinstance(error, GitlabError):
            return RequestFailedError(error.response_code or HTTPStatus.BAD_GATEWAY, str(error.error_message))
        return RequestFailedError(None, type(error).__name__) if isinstance(error, requests.RequestException) else None

    @retried
    def project(self, path: str | None = None) -> ProjectInfo:
        return _project_info(self._gitlab.projects.get(path or self.path).attributes)

    @retried
    def fork(self) -> ProjectInfo:
        own = next(self._project.forks.list(owned=True, iterator=True), None) or self._project.forks.create({})
        return _project_info(own.attributes)

    @retried
    def issue(self, number: int) -> Issue:
        issue = self._project.issues.get(number)
        notes = islice(issue.notes.list(order_by="created_at", sort="asc", iterator=True), MAX_COMMENTS)
        public = [note.attributes for note in notes if not note.system and not _is_internal(note.attributes)]
        return Issue(number, issue.web_url, issue.title, issue.description or "", list(map(_comment, public)))

    @retried
    def labelled(self, label: str, limit: int) -> list[int]:
        found = self._project.issues.list(
            state="opened", labels=[label], order_by="created_at", sort="asc", iterator=True
        )
        return [issue.iid for issue in islice(found, limit)]

    @retried
    def find_pull_request(self, head: Head) -> PullRequest | None:
        return self._find(head)

    @retried
    def open_pull_request(self, head: Head, base: str, title: str, body: str, *, draft: bool) -> PullRequest:
        if found := self._find(head):
            return found
        fields = {
            "source_branch": head.branch,
            "target_branch": base,
            "target_project_id": self._gitlab.projects.get(self.path).id,
            "title": _titled(title, draft),
            "description": body,
        }
        return _pull_request(self._gitlab.projects.get(head.project, lazy=True).mergerequests.create(fields).attributes)

    @retried
    def update_pull_request(self, number: int, body: str, *, draft: bool) -> PullRequest:
        title = _titled(self._project.mergerequests.get(number).title, draft)
        return _pull_request(self._project.mergerequests.update(number, {"title": title, "description": body}))

    @retried
    def feedback(self, number: int) -> ReviewFeedback:
        request = self._project.mergerequests.get(number)
        discussions = [each.attributes["notes"] for each in request.discussions.list(iterator=True)]
        threads = [_thread(notes) for notes in discussions if any(map(_is_unresolved, notes))]
        pipeline = request.attributes.get("head_pipeline")
        return ReviewFeedback(threads, self._failed_jobs(pipeline) if pipeline else [])

    def _find(self, head: Head) -> PullRequest | None:
        source = self._gitlab.projects.get(head.project).id
        found = self._project.mergerequests.list(state="opened", source_branch=head.branch, iterator=True)
        return next((_pull_request(each.attributes) for each in found if each.source_project_id == source), None)

    def _failed_jobs(self, pipeline: Attributes) -> list[FailedCheck]:
        # The pipeline of a fork's branch runs in the fork.
        project = self._gitlab.projects.get(pipeline["project_id"], lazy=True)
        failed = project.pipelines.get(pipeline["id"], lazy=True).jobs.list(scope="failed", iterator=True)
        checks = []
        for job in failed:
            if not job.allow_failure:
                trace = decode_text(project.jobs.get(job.id, lazy=True).trace() or b"")
                log = _LOG_SECTION.sub("", without_colours(trace))
                lines = [line for line in log.splitlines() if line.strip()]
                checks.append(FailedCheck(job.name, "\n".join(lines[-_LOG_LINES_KEPT:])))
        return checks


def _stop_at_rate_limit(response: requests.Response, **_: Any) -> None:
    """The library would sleep for as long as it is told to, without a word."""
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        raise RequestFailedError(response.status_code, response.reason, response.headers)


def _titled(title: str, draft: bool) -> str:
    return ("Draft: " if draft else "") + _DRAFT.sub("", title)


def _project_info(project: Attributes) -> ProjectInfo:
    levels = [access["access_level"] for access in project.get("permissions", {}).values() if access]
    # Access through a shared group is not listed, so only a low level is sure to be too low.
    can_push = not levels or max(levels) >= AccessLevel.DEVELOPER
    return ProjectInfo(
        project["path_with_namespace"],
        project.get("default_branch") or "main",
        can_push,
        project["http_url_to_repo"],
        project["ssh_url_to_repo"],
    )


def _pull_request(request: Attributes) -> PullRequest:
    is_draft = bool(_DRAFT.match(request["title"]))
    return PullRequest(request["iid"], request["web_url"], request["title"], request["description"] or "", is_draft)


def _is_internal(note: Attributes) -> bool:
    """The commits and the pull request would make it public. Older servers say `confidential`."""
    return bool(note.get("internal") or note.get("confidential"))


def _is_unresolved(note: Attributes) -> bool:
    return bool(note["resolvable"] and not note.get("resolved") and not _is_internal(note))


def _comment(note: Attributes) -> Comment:
    return Comment(note["author"]["username"], note["body"])


def _thread(notes: list[Attributes]) -> Thread:
    position = notes[0].get("position") or {}
    comments = [_comment(note) for note in notes if not note["system"]]
    return Thread(comments, position.get("new_path"), position.get("new_line") or position.get("old_line"))
