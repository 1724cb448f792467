"""Puts the proof into the message of the branch's last commit, which was made before the gate had judged."""

import textwrap

from orchestrator.text import printable
from orchestrator.vcs.workspace import Workspace
from volks.agent.workspaces import Blobs
from volks.protocol.gate import Integrated

_WIDTH = 72


def with_proof(result: Integrated, objects: bytes, proof: str, workspace: Workspace, blobs: Blobs) -> Integrated:
    """`objects` is the blob that `result` names."""
    assert result.commit
    paragraph = textwrap.fill(printable(proof), _WIDTH, break_long_words=False, break_on_hyphens=False)
    workspace.add_objects(objects)
    commit = workspace.reword(result.commit, lambda message: _before_the_trailers(paragraph, message))
    commits = {task_id: commit if each == result.commit else each for task_id, each in result.commits.items()}
    return result.model_copy(
        update={"commit": commit, "commits": commits, "objects": blobs.add(workspace.pack(commit))}
    )


def _before_the_trailers(paragraph: str, message: str) -> str:
    *body, last = message.strip().split("\n\n")
    has_trailers = body and all(": " in line for line in last.splitlines())
    return "\n\n".join([*body, paragraph, last] if has_trailers else [*body, last, paragraph]) + "\n"
