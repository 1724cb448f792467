"""The base commit plus the tasks' patches gives the commits of the branch."""

from itertools import groupby

from orchestrator.changes.changeset import ChangeSet
from orchestrator.errors import ChangeError
from orchestrator.vcs.repository import FALLBACK_IDENTITY
from orchestrator.vcs.workspace import Workspace
from volks.agent.workspaces import Blobs
from volks.architect.commit_messages import commit_message
from volks.protocol.gate import Integrate, Integrated

TaskPatch = tuple[str, bytes]
"""A task's id, and one of its patches."""


def integrate(request: Integrate, run_id: str, patches: list[bytes], workspace: Workspace, blobs: Blobs) -> Integrated:
    task_patches = [(patch.task_id, data) for patch, data in zip(request.patches, patches, strict=True)]
    try:
        trees = _trees_by_task(task_patches, workspace)
    except ChangeError as error:
        return Integrated(error=str(error))
    changes = ChangeSet.between(workspace, workspace.base_tree, trees[-1][1])
    if not changes.after:
        return Integrated(error="The tasks' changes cancel out, so nothing changed")
    if clash := _case_clash(changes, workspace, trees[-1][1]):
        return Integrated(error=clash)
    tasks = {task.task_id: task for task in request.tasks}
    identity = request.source.identity or FALLBACK_IDENTITY
    tip, before = workspace.base, workspace.base_tree
    commits, subjects = {}, {}
    for task_id, tree in trees:
        if files := workspace.changed(before, tree):
            message = commit_message(request, tasks[task_id], files, run_id)
            tip, before = workspace.commit(tree, tip, message, identity), tree
            commits[task_id], subjects[task_id] = tip, message.partition("\n")[0]
    return Integrated(
        commit=tip,
        commits=commits,
        subjects=subjects,
        objects=blobs.add(workspace.pack(tip)),
        changes=blobs.add(changes.dump()),
        files=list(changes.after),
    )


def _trees_by_task(task_patches: list[TaskPatch], workspace: Workspace) -> list[tuple[str, str]]:
    """A repair is folded into its task's first commit, unless it builds on what another task did in between."""
    as_finished = _apply(task_patches, workspace)
    order = list(dict.fromkeys(task_id for task_id, _ in task_patches))
    if len(order) == len(as_finished):
        return as_finished
    try:
        folded = _apply(sorted(task_patches, key=lambda each: order.index(each[0])), workspace)
    except ChangeError:
        return as_finished
    return folded if folded[-1][1] == as_finished[-1][1] else as_finished


def _apply(task_patches: list[TaskPatch], workspace: Workspace) -> list[tuple[str, str]]:
    trees: list[tuple[str, str]] = []
    for task_id, own in groupby(task_patches, key=lambda each: each[0]):
        try:
            trees.append((task_id, workspace.apply([data for _, data in own], trees[-1][1] if trees else None)))
        except ChangeError as error:
            raise ChangeError(f"The change of {task_id} collides with that of another task: {error}") from None
    return trees


def _case_clash(changes: ChangeSet, workspace: Workspace, tree: str) -> str | None:
    """On macOS and Windows, one of two such files would be lost."""
    created = {path.casefold(): path for path, file in changes.before.items() if file is None}
    for path in workspace.entries(tree) if created else ():
        if created.get(path.casefold(), path) != path:
            return f"{created[path.casefold()]} collides with {path}: they differ only in letter case"
    return None
