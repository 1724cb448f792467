"""The part of GitLab's API that Volks uses. No registry has GitLab's description of it, so nothing checks this."""

from tests.support.forge.server import FORK, PROJECT, LoopbackForge, Reply, StoredPull

_IDS = {PROJECT: 1, FORK: 2}
_PROJECT = r"/api/v4/projects/(?:acme%2Fshop|1)"
_NOT_FOUND = Reply({"message": "404 Not found"}, 404)


class LoopbackGitLab(LoopbackForge):
    kind = "gitlab"
    token_variable = "GITLAB_TOKEN"
    routes = (
        ("GET", r"/api/v4/projects/([^/]+)", "get_project"),
        ("GET", f"{_PROJECT}/forks", "list_forks"),
        ("POST", f"{_PROJECT}/fork", "create_fork"),
        ("GET", f"{_PROJECT}/issues", "list_issues"),
        ("GET", rf"{_PROJECT}/issues/(\d+)", "get_issue"),
        ("GET", rf"{_PROJECT}/issues/(\d+)/notes", "list_notes"),
        ("GET", f"{_PROJECT}/merge_requests", "list_requests"),
        ("POST", r"/api/v4/projects/([^/]+)/merge_requests", "create_request"),
        ("GET", rf"{_PROJECT}/merge_requests/(\d+)", "get_request"),
        ("PUT", rf"{_PROJECT}/merge_requests/(\d+)", "edit_request"),
        ("GET", rf"{_PROJECT}/merge_requests/\d+/discussions", "list_discussions"),
        ("GET", rf"{_PROJECT}/pipelines/7/jobs", "list_jobs"),
        ("GET", rf"{_PROJECT}/jobs/(\d+)/trace", "get_trace"),
    )

    def issue_url(self, number):
        return f"{self.url}/{PROJECT}/-/issues/{number}"

    def get_project(self, _, project):
        if not self.repository(project).exists():
            return _NOT_FOUND
        level = 30 if self.may_push or project != PROJECT else 20
        return Reply(
            {
                "id": _IDS[project],
                "path_with_namespace": project,
                "default_branch": "main",
                "http_url_to_repo": f"{self.url}/{project}.git",
                "ssh_url_to_repo": f"git@127.0.0.1:{project}.git",
                "permissions": {"project_access": {"access_level": level}, "group_access": None},
            }
        )

    def list_forks(self, request):
        return self.page(request, [self.get_project(request, FORK).body] if self.repository(FORK).exists() else [])

    def create_fork(self, request):
        if self.repository(FORK).exists():
            return Reply({"message": {"name": ["has already been taken"]}}, 409)
        self.create_repository(FORK)
        return Reply(self.get_project(request, FORK).body, 201)

    def list_issues(self, request):
        numbers = [number for number, issue in self.issues.items() if request.query["labels"] in issue["labels"]]
        return self.page(request, [self.get_issue(request, number).body for number in numbers])

    def get_issue(self, _, number):
        issue = self.issues.get(int(number))
        if not issue:
            return _NOT_FOUND
        text = {"title": issue["title"], "description": issue["text"] or None}
        return Reply(
            {"id": 100 + int(number), "iid": int(number), "project_id": 1, "web_url": self.issue_url(number), **text}
        )

    def list_notes(self, request, number):
        notes = [_note(name, text, system=name == "bot") for name, text in self.issues[int(number)]["comments"]]
        hidden = [_note("staff", "Between us", **{flag: True}) for flag in ("internal", "confidential")]
        return self.page(request, [*notes, *hidden])

    def list_requests(self, request):
        return self.page(request, [self._request(pull) for pull in self.open_pulls(request.query["source_branch"])])

    def create_request(self, request, project):
        fields = request.body
        if fields["target_project_id"] != _IDS[PROJECT]:
            return _NOT_FOUND
        if any(pull.project == project for pull in self.open_pulls(fields["source_branch"])):
            return Reply({"message": ["Another open merge request already exists for this source branch"]}, 409)
        self.pulls.append(
            StoredPull(len(self.pulls) + 1, project, fields["source_branch"], fields["target_branch"], "", "")
        )
        return Reply(self.edit_request(request, len(self.pulls)).body, 201)

    def get_request(self, _, number):
        return Reply(self._request(self.pulls[int(number) - 1]) | {"head_pipeline": {"id": 7, "project_id": 1}})

    def edit_request(self, request, number):
        pull = self.pulls[int(number) - 1]
        pull.title, pull.body = request.body["title"], request.body["description"]
        pull.draft = pull.title.startswith("Draft:")
        return self.get_request(request, number)

    def list_discussions(self, request):
        notes = [_note("rene", "Nice")]
        for thread in self.threads:
            position = {"new_path": thread["path"], "new_line": thread["line"], "old_line": None}
            notes.append(_note("rene", thread["text"], resolvable=True, resolved=thread["resolved"], position=position))
        return self.page(request, [{"id": f"d{number}", "notes": [note]} for number, note in enumerate(notes)])

    def list_jobs(self, request):
        jobs = [{"id": number, "name": name, "allow_failure": False} for number, name in enumerate(self.failed_checks)]
        return self.page(request, [*jobs, {"id": 99, "name": "optional", "allow_failure": True}])

    def get_trace(self, _, number):
        return Reply(f"\x1b[31;1m{list(self.failed_checks.values())[int(number)]}\x1b[0m\r\n".encode())

    def _request(self, pull):
        return {
            "id": 200 + pull.number,
            "iid": pull.number,
            "project_id": 1,
            "source_project_id": _IDS[pull.project],
            "title": pull.title,
            "description": pull.body,
            "web_url": f"{self.url}/{PROJECT}/-/merge_requests/{pull.number}",
        }


def _note(author, text, **fields):
    return {"id": 1, "body": text, "author": {"username": author}, "system": False, "resolvable": False, **fields}
