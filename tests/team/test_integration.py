from contextlib import closing

from orchestrator.vcs.repository import Repository
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.manager import task
from volks.agent.workspaces import Blobs
from volks.architect.integration import integrate
from volks.protocol.gate import Integrate
from volks.protocol.messages import Patch, Source


def integrated(repo, tmp_path, edits, *, in_turn):
    """`edits` are (task id, path, content), each made on the base, or on the one before."""
    repository = Repository(repo)
    with closing(Workspace(tmp_path / "work", repository.pin(), repository.objects_folder())) as workspace:
        tree, patches = workspace.base_tree, []
        for _, path, content in edits:
            after = Tree(workspace, tree).with_files({path: File(content)})
            patches.append(workspace.patch(tree, after))
            tree = after if in_turn else tree
        request = Integrate(
            intent="Do it",
            source=Source(repository="repo", commit=workspace.base),
            tasks=[task("T1"), task("T2")],
            patches=[Patch(task_id=task_id, digest="", files=[path]) for task_id, path, _ in edits],
        )
        result = integrate(request, "run1", patches, workspace, Blobs())
        return result, result.commit and Tree(workspace, result.commit).read("a")


def test_two_tasks_that_create_one_path_are_caught(make_repo, tmp_path):
    result, _ = integrated(make_repo({}), tmp_path, [("T1", "a", b"1"), ("T2", "a", b"2")], in_turn=False)
    assert "T2 collides" in result.error


def test_a_repair_on_top_of_another_tasks_edit_loses_neither(make_repo, tmp_path):
    edits = [("T1", "a", b"1\n"), ("T2", "a", b"1\n2\n"), ("T1", "a", b"1\n2\n3\n")]
    assert integrated(make_repo({}), tmp_path, edits, in_turn=True)[1] == File(b"1\n2\n3\n")


def test_changes_that_cancel_out_are_no_change(make_repo, tmp_path):
    result, _ = integrated(make_repo({"a": b"0"}), tmp_path, [("T1", "a", b"1"), ("T2", "a", b"0")], in_turn=True)
    assert "nothing changed" in result.error
