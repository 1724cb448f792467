"""The part of GitHub's API that Volks uses. Each request and reply is checked against GitHub's own description."""

import graphql

from tests.support.forge import schemas
from tests.support.forge.schemas import filled
from tests.support.forge.server import FORK, PROJECT, LoopbackForge, Reply, StoredPull

_REPOSITORY = f"/api/v3/repos/{PROJECT}"


class LoopbackGitHub(LoopbackForge):
    kind = "github"
    token_variable = "GH_TOKEN"
    has_drafts = True
    routes = (
        ("GET", r"/api/v3/repos/([^/]+/[^/]+)", "get_repository"),
        ("POST", f"{_REPOSITORY}/forks", "create_fork"),
        ("GET", f"{_REPOSITORY}/issues", "list_issues"),
        ("GET", rf"{_REPOSITORY}/issues/(\d+)", "get_issue"),
        ("GET", rf"{_REPOSITORY}/issues/(\d+)/comments", "list_comments"),
        ("GET", f"{_REPOSITORY}/pulls", "list_pulls"),
        ("POST", f"{_REPOSITORY}/pulls", "create_pull"),
        ("GET", rf"{_REPOSITORY}/pulls/(\d+)", "get_pull"),
        ("PATCH", rf"{_REPOSITORY}/pulls/(\d+)", "edit_pull"),
        ("GET", rf"{_REPOSITORY}/commits/\w+/check-runs", "list_checks"),
        ("GET", rf"{_REPOSITORY}/check-runs/\d+/annotations", "list_annotations"),
        ("GET", rf"{_REPOSITORY}/commits/\w+/status", "get_status"),
        ("POST", "/api/graphql", "run_graphql"),
    )

    def __init__(self, folder):
        schemas.schema_folder()
        super().__init__(folder)
        self.statuses = {"deploy": "success"}

    def issue_url(self, number):
        return f"{self.url}/{PROJECT}/issues/{number}"

    def check(self, request, reply):
        if request.path.startswith("/api/v3"):
            path = request.path.removeprefix("/api/v3")
            found = schemas.violations(request.method, path, request.query, request.body, reply.status, reply.body)
            self.violations += [f"{request.method} {path}: {each}" for each in found]

    def get_repository(self, _, project):
        if not self.repository(project).exists():
            return Reply({"message": "Not Found"}, 404)
        rights = {"admin": False, "pull": True, "push": self.may_push or project != PROJECT}
        addresses = {"url": f"{self.url}/api/v3/repos/{project}", "clone_url": f"{self.url}/{project}.git"}
        return Reply(
            filled("full-repository", full_name=project, default_branch="main", permissions=rights, **addresses)
        )

    def create_fork(self, request):
        self.create_repository(FORK)
        return Reply(self.get_repository(request, FORK).body, 202)

    def list_issues(self, request):
        numbers = [number for number, issue in self.issues.items() if request.query["labels"] in issue["labels"]]
        pull = filled("issue", number=999, html_url=f"{self.url}/{PROJECT}/pull/999")
        return self.page(request, [pull, *(self.get_issue(request, number).body for number in numbers)])

    def get_issue(self, _, number):
        issue = self.issues.get(int(number))
        if not issue:
            return Reply({"message": "Not Found"}, 404)
        addresses = {"url": f"{self.url}{_REPOSITORY}/issues/{number}", "html_url": self.issue_url(number)}
        return Reply(filled("issue", number=int(number), title=issue["title"], body=issue["text"] or None, **addresses))

    def list_comments(self, request, number):
        comments = [
            filled(
                "issue-comment",
                body=text,
                user=filled("simple-user", login=name, type="Bot" if name == "bot" else "User"),
            )
            for name, text in self.issues[int(number)]["comments"]
        ]
        return self.page(request, comments)

    def list_pulls(self, request):
        return self.page(
            request, [self._pull(pull, "pull-request-simple") for pull in self._pulls_of(request.query["head"])]
        )

    def create_pull(self, request):
        fields = request.body
        if self._pulls_of(fields["head"]):
            return _refusal("A pull request already exists")
        if fields.get("draft") and not self.has_drafts:
            return _refusal("Draft pull requests are not supported in this repository.")
        owner, branch = fields["head"].split(":")
        text = fields["title"], fields["body"], fields.get("draft", False)
        self.pulls.append(StoredPull(len(self.pulls) + 1, f"{owner}/shop", branch, fields["base"], *text))
        return Reply(self._pull(self.pulls[-1]), 201)

    def get_pull(self, _, number):
        return Reply(self._pull(self.pulls[int(number) - 1]))

    def edit_pull(self, request, number):
        vars(self.pulls[int(number) - 1]).update(request.body)
        return self.get_pull(request, number)

    def list_checks(self, request):
        runs = [self._check_run("lint", "success", "Fine")]
        runs += [self._check_run(name, "failure", details) for name, details in self.failed_checks.items()]
        reply = self.page(request, runs)
        return Reply({"total_count": len(runs), "check_runs": reply.body}, headers=reply.headers)

    def list_annotations(self, request):
        return self.page(request, [filled("check-annotation", path="a.py", start_line=3, message="Look here")])

    def get_status(self, request):
        statuses = [filled("simple-commit-status", context=name, state=state) for name, state in self.statuses.items()]
        reply = self.page(request, statuses)
        return Reply(filled("combined-commit-status", statuses=reply.body), headers=reply.headers)

    def run_graphql(self, request):
        reviews = {"nodes": [{"state": "APPROVED", "body": "Nice", "author": None}]}
        root = {
            "repository": {"pullRequest": {"reviewThreads": self._review_threads, "latestReviews": reviews}},
            "convertPullRequestToDraft": lambda _, **given: self._set_draft(given["input"], True),
            "markPullRequestReadyForReview": lambda _, **given: self._set_draft(given["input"], False),
        }
        query, variables = request.body["query"], request.body["variables"]
        result = graphql.graphql_sync(schemas.graphql_schema(), query, root, variable_values=variables)
        self.violations += [error.message for error in result.errors or ()]
        return Reply(result.formatted)

    def _set_draft(self, given, draft):
        self.pulls[int(given["pullRequestId"]) - 1].draft = draft
        return {}

    def _review_threads(self, _, first, after=None):
        start = int(after or 0)
        end = start + min(first, self.page_size)
        nodes = []
        for thread in self.threads[start:end]:
            author = {"__typename": "User", "login": "rene"}
            comment = {"body": thread["text"], "diffHunk": "@@ -1 +1 @@\n+the line", "author": author}
            nodes.append({**thread, "isResolved": thread["resolved"], "comments": {"nodes": [comment]}})
        return {"nodes": nodes, "pageInfo": {"hasNextPage": end < len(self.threads), "endCursor": str(end)}}

    def _pulls_of(self, label):
        owner, branch = label.split(":")
        return [pull for pull in self.open_pulls(branch) if pull.project.startswith(f"{owner}/")]

    def _pull(self, pull, schema="pull-request"):
        return filled(
            schema,
            number=pull.number,
            node_id=str(pull.number),
            title=pull.title,
            body=pull.body,
            draft=pull.draft,
            url=f"{self.url}{_REPOSITORY}/pulls/{pull.number}",
            html_url=f"{self.url}/{PROJECT}/pull/{pull.number}",
        )

    def _check_run(self, name, conclusion, summary):
        output = filled("check-run")["output"] | {"summary": summary}
        url = f"{self.url}{_REPOSITORY}/check-runs/1"
        return filled("check-run", name=name, conclusion=conclusion, output=output, url=url, check_suite={"id": 1})


def _refusal(message):
    errors = [{"resource": "PullRequest", "code": "custom", "message": message}]
    return Reply({"message": "Validation Failed", "documentation_url": "x", "errors": errors}, 422)
