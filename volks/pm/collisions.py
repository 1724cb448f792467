"""Work outside a task's files is kept, unless another task has changed the same files meanwhile."""

from orchestrator.errors import Notice
from orchestrator.impact.wording import listed
from volks.protocol.messages import Patch
from volks.protocol.state import Run, Task


def take_work(run: Run, task: Task, patch: Patch | None) -> None:
    """If a running task owns one of its files, the patch is set aside until `settle` can tell whether they collide."""
    task.status, task.feedback, task.unmerged = "done", None, None
    if not patch:
        return
    beyond = set(patch.files).difference(task.spec.target_files)
    task.own(patch.files)
    if beyond.isdisjoint(run.files_in_use) and not _changed_meanwhile(run, task, patch):
        run.patches.append(patch)
    else:
        task.status, task.unmerged = "pending", patch


def settle(run: Run) -> None:
    """Keeps each patch that was set aside and did not collide after all. The task of any other starts again."""
    for task in run.tasks.values():
        patch = task.unmerged
        if not patch or task.status != "pending" or task.feedback:
            continue
        if not run.files_in_use.isdisjoint(patch.files):
            continue
        if collided := _changed_meanwhile(run, task, patch):
            reason = f"another task changed {listed(collided)} at the same time"
            task.feedback = f"Your earlier diff was not applied, because {reason}. Make it again on top of that work."
            run.warnings.append(Notice(code="COLLISION", message=f"{task.id} started again, because {reason}"))
        else:
            task.status, task.unmerged = "done", None
            run.patches.append(patch)


def _changed_meanwhile(run: Run, task: Task, patch: Patch) -> list[str]:
    return sorted(run.files_changed_since(task.started_at_patch).intersection(patch.files))
