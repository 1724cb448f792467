"""Reads a commit of a workspace, and writes another like it."""

import re
from typing import NamedTuple

from orchestrator.text import decode_text
from orchestrator.vcs.workspace import Workspace

_AUTHOR = re.compile(r"(?m)^author (.*?) ?<(.*?)> (\d+ [+-]\d+)$")


class Author(NamedTuple):
    name: str
    email: str
    date: str


class Commit(NamedTuple):
    tree: str
    author: Author
    message: str


def read_commit(workspace: Workspace, commit: str) -> Commit:
    head, _, message = decode_text(workspace.raw_commit(commit)).partition("\n\n")
    author = _AUTHOR.search(head)
    assert author, "git writes no commit without one"
    return Commit(head.split()[1], Author(*author.groups()), message)


def write_commit(workspace: Workspace, commit: Commit, parent: str, committer: tuple[str, str]) -> str:
    name, email, date = commit.author
    author = {
        "GIT_AUTHOR_NAME": name or email or committer[0],
        "GIT_AUTHOR_EMAIL": email,
        "GIT_AUTHOR_DATE": f"@{date}",
    }
    return workspace.commit(commit.tree, parent, commit.message, committer, author)
