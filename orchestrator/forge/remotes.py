"""A repository's remotes: which is the project, which takes the branches, and pushing to it."""

import base64
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.forge.interface import ForgeError
from orchestrator.forge.projects import Hosting, Project, project_at
from orchestrator.forge.tokens import Token
from orchestrator.git import GitError, git, git_text


class Remotes:
    def __init__(self, root: Path, hosting: Hosting) -> None:
        self._root, self._hosting = root, hosting
        self.names = git_text(root, "remote").split()

    def upstream(self) -> str:
        """The remote that has the issues and takes the pull requests."""
        return self._first_of("upstream", "origin")

    def for_pushing(self) -> str:
        return self._first_of(git_text(self._root, "config", "--default=", "remote.pushDefault"), "origin", "upstream")

    def url(self, name: str, *, for_pushing: bool = False) -> str:
        if name not in self.names:
            raise InputError(f"There is no remote {name}; this repository has {', '.join(self.names) or 'none'}")
        return git_text(self._root, "remote", "get-url", *(["--push"] if for_pushing else []), "--", name)

    def project(self, name: str, *, for_pushing: bool = False) -> Project:
        try:
            return project_at(self.url(name, for_pushing=for_pushing), self._hosting)
        except InputError:
            if name not in self.names:
                raise
            # `insteadOf` may lead to a mirror, while the address as written names the forge.
            return project_at(git_text(self._root, "config", f"remote.{name}.url"), self._hosting)

    def servers(self) -> set[str]:
        found = set()
        for name in self.names:
            with suppress(InputError):
                found.add(self.project(name).server)
        return found

    def _first_of(self, *preferred: str) -> str:
        if not self.names:
            raise InputError("This repository has no remote; `git remote add origin URL` gives it one")
        found = next((name for name in preferred if name in self.names), None)
        if not found and len(self.names) > 1:
            raise InputError(f"Cannot tell which of {', '.join(self.names)} is meant; call it origin or upstream")
        return found or self.names[0]


@dataclass(frozen=True)
class RemoteBranches:
    """The branches at one address. The user's own git credentials are tried first, and then the token."""

    root: Path
    url: str
    project: Project
    token: Token | None

    def tip(self, branch: str) -> str | None:
        reference = f"refs/heads/{branch}"
        rows = [row.split("\t") for row in self._git("ls-remote", "--", self.url, reference).splitlines()]
        return next((commit for commit, name in rows if name == reference), None)

    def fetch(self, branch: str) -> str | None:
        """Brings the branch's commits, and moves no ref."""
        tip = self.tip(branch)
        if tip:
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
            self._git("fetch", *options, "--", self.url, f"refs/heads/{branch}")
        return tip

    def push(self, commit: str, branch: str, replacing: str | None) -> None:
        """Fails unless the branch is still at `replacing`."""
        reference = f"refs/heads/{branch}"
        options = ("--quiet", "--no-follow-tags", f"--force-with-lease={reference}:{replacing or ''}")
        self._git("push", *options, "--", self.url, f"{commit}:{reference}")

    def _git(self, *arguments: str) -> str:
        attempts = [{}, self._with_token()] if self.token and self.url.startswith(f"{self.project.server}/") else [{}]
        for environment in attempts:
            try:
                return git(self.root, *arguments, env=environment).decode(errors="replace")
            except GitError as error:
                reason = str(error).replace(self.url, str(self.project))
        raise ForgeError(reason)

    def _with_token(self) -> dict[str, str]:
        """As a header in the environment, so that it is in no command line, and no credential helper stores it."""
        assert self.token
        user = "x-access-token" if self.project.kind == "github" else "oauth2"
        credentials = base64.b64encode(f"{user}:{self.token.value}".encode()).decode()
        number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_CONFIG_COUNT": str(number + 1),
            f"GIT_CONFIG_KEY_{number}": f"http.{self.project.server}/.extraHeader",
            f"GIT_CONFIG_VALUE_{number}": f"Authorization: Basic {credentials}",
        }
