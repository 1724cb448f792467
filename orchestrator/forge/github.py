"""GitHub and GitHub Enterprise, through PyGithub."""

from collections.abc import Iterator
from http import HTTPStatus
from itertools import islice
from typing import Any

import requests
from github import Auth, Github, GithubException
from github.CheckRun import CheckRun
from github.CommitStatus import CommitStatus
from github.PaginatedList import PaginatedList
from github.PullRequest import PullRequest as GitHubPull
from github.Repository import Repository

from orchestrator.forge.client import MAX_COMMENTS, PAGE_SIZE
from orchestrator.forge.failures import TIMEOUT, ForgeClient, RequestFailedError, retried
from orchestrator.forge.interface import (
    Comment,
    FailedCheck,
    ForgeError,
    Head,
    Issue,
    ProjectInfo,
    PullRequest,
    ReviewFeedback,
    Thread,
)
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token

_DRAFT_PREFIX = "Draft: "
_ANNOTATIONS_KEPT = 20
_HUNK_LINES_KEPT = 6
# Whether a thread is resolved is known only to the GraphQL API.
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      latestReviews(first: 100) { nodes { state body author { login } } }
      reviewThreads(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved path line originalLine
          comments(first: 100) { nodes { body diffHunk author { login } } }
        }
      }
    }
  }
}
"""
_SET_DRAFT = {
    True: "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }",
    False: "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }",
}


class GitHubForge(ForgeClient):
    def __init__(self, project: Project, token: Token | None) -> None:
        super().__init__(project, token)
        is_cloud = project.host == "github.com" or project.host.endswith(".ghe.com")
        self._github = Github(
            base_url=f"https://api.{project.host}" if is_cloud else f"{project.server}/api/v3",
            auth=Auth.Token(token.value) if token else None,
            per_page=PAGE_SIZE,
            timeout=TIMEOUT,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            lazy=True,
        )
        self._repository = self._github.get_repo(project.path)

    def translate(self, error: Exception) -> RequestFailedError | None:
        if isinstance(error, GithubException):
            return RequestFailedError(error.status, _message(error), error.headers)
        return RequestFailedError(None, type(error).__name__) if isinstance(error, requests.RequestException) else None

    @retried
    def project(self, path: str | None = None) -> ProjectInfo:
        return _project_info(self._github.get_repo(path or self.path).complete())

    @retried
    def fork(self) -> ProjectInfo:
        return _project_info(self._repository.create_fork())

    @retried
    def issue(self, number: int) -> Issue:
        issue = self._repository.get_issue(number).complete()
        if "pull_request" in issue.raw_data:
            raise ForgeError(f"{issue.html_url} is a pull request, and not an issue")
        comments = [
            Comment(comment.user.login if comment.user else "ghost", comment.body or "")
            for comment in islice(issue.get_comments(), MAX_COMMENTS)
            if not comment.user or comment.user.type != "Bot"
        ]
        return Issue(number, issue.html_url, issue.title, issue.body or "", comments)

    @retried
    def labelled(self, label: str, limit: int) -> list[int]:
        found = self._repository.get_issues(state="open", labels=[label], sort="created", direction="asc")
        # The list holds pull requests too. Asking an issue for its `pull_request` would cost a request each.
        return list(islice((each.number for each in found if f"/issues/{each.number}" in each.html_url), limit))

    @retried
    def find_pull_request(self, head: Head) -> PullRequest | None:
        return self._find(head)

    @retried
    def open_pull_request(self, head: Head, base: str, title: str, body: str, *, draft: bool) -> PullRequest:
        if found := self._find(head):
            return found
        fields: dict[str, Any] = {"base": base, "head": _label(head), "body": body}
        try:
            return _pull_request(self._repository.create_pull(title=title, draft=draft, **fields))
        except GithubException as error:
            if not (draft and _lacks_drafts(error)):
                raise
        return _pull_request(self._repository.create_pull(title=_DRAFT_PREFIX + title, **fields))

    @retried
    def update_pull_request(self, number: int, body: str, *, draft: bool) -> PullRequest:
        pull = self._repository.get_pull(number).complete()
        title = pull.title if draft else pull.title.removeprefix(_DRAFT_PREFIX)
        if pull.draft != draft and not (draft and title.startswith(_DRAFT_PREFIX)):
            try:
                self._github.requester.graphql_query(_SET_DRAFT[draft], {"id": pull.node_id})
            except GithubException as error:
                if not (draft and _lacks_drafts(error)):
                    raise
                title = _DRAFT_PREFIX + title
        pull.edit(title=title, body=body)
        return _pull_request(pull)

    @retried
    def feedback(self, number: int) -> ReviewFeedback:
        commit = self._repository.get_commit(self._repository.get_pull(number).head.sha)
        checks = [_failed_check(run) for run in commit.get_check_runs() if run.conclusion in ("failure", "timed_out")]
        # The library's `get_combined_status` reads only the first page.
        statuses = PaginatedList(CommitStatus, commit.requester, f"{commit.url}/status", None, list_item="statuses")
        checks += [
            FailedCheck(status.context, status.description or "")
            for status in statuses
            if status.state in ("failure", "error")
        ]
        return ReviewFeedback(list(self._threads(number)), checks)

    def _find(self, head: Head) -> PullRequest | None:
        pulls = self._repository.get_pulls(state="open", head=_label(head))
        return next(map(_pull_request, pulls), None)

    def _threads(self, number: int) -> Iterator[Thread]:
        owner, name = self.path.split("/", 1)
        variables = {"owner": owner, "name": name, "number": number, "after": None}
        while True:
            pull = self._github.requester.graphql_query(_THREADS, variables)[1]["data"]["repository"]["pullRequest"]
            yield from (_thread(node) for node in pull["reviewThreads"]["nodes"] if not node["isResolved"])
            if not pull["reviewThreads"]["pageInfo"]["hasNextPage"]:
                break
            variables["after"] = pull["reviewThreads"]["pageInfo"]["endCursor"]
        for review in pull["latestReviews"]["nodes"]:
            if review["state"] == "CHANGES_REQUESTED" and review["body"].strip():
                yield Thread([_comment(review)])


def _label(head: Head) -> str:
    return f"{head.project.partition('/')[0]}:{head.branch}"


def _message(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = [each.get("message") or f"{each.get('field')} is {each.get('code')}" for each in _errors(data)]
    return "; ".join(filter(None, [data.get("message"), *details]))


def _errors(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [each if isinstance(each, dict) else {"message": str(each)} for each in data.get("errors") or []]


def _lacks_drafts(error: GithubException) -> bool:
    """Private repositories have drafts only on some plans."""
    return error.status < HTTPStatus.INTERNAL_SERVER_ERROR and "draft" in _message(error).lower()


def _project_info(repository: Repository) -> ProjectInfo:
    # An app's token is not told its permissions, and only pushing will show.
    can_push = "permissions" not in repository.raw_data or repository.permissions.push
    return ProjectInfo(
        repository.full_name, repository.default_branch, can_push, repository.clone_url, repository.ssh_url
    )


def _pull_request(pull: GitHubPull) -> PullRequest:
    is_draft = pull.draft or pull.title.startswith(_DRAFT_PREFIX)
    return PullRequest(pull.number, pull.html_url, pull.title, pull.body or "", is_draft)


def _comment(node: dict[str, Any]) -> Comment:
    return Comment(node["author"]["login"] if node["author"] else "ghost", node["body"])


def _thread(node: dict[str, Any]) -> Thread:
    comments = node["comments"]["nodes"]
    hunk = comments[0]["diffHunk"].splitlines()[1:] if comments else []
    code = "\n".join(hunk[-_HUNK_LINES_KEPT:])
    return Thread(list(map(_comment, comments)), node["path"], node["line"] or node["originalLine"], code)


def _failed_check(run: CheckRun) -> FailedCheck:
    lines = [run.output.title, run.output.summary, run.output.text]
    if run.output.annotations_count:
        notes = islice(run.get_annotations(), _ANNOTATIONS_KEPT)
        lines += [f"{note.path}:{note.start_line}: {note.message}" for note in notes]
    return FailedCheck(run.name, "\n".join(filter(None, lines)))
