import json

import pytest

from orchestrator.impact.plan_file import Plan
from tests.support.manager import SOURCE, task
from tests.support.repos import git
from tests.support.team import UNITTEST, coder_script, run_intent, working_team
from volks.architect.commit_messages import commit_message
from volks.protocol.gate import Integrate

SWAP = """
def swap(path, old, new): Path(path).write_text(Path(path).read_text().replace(old, new))
"""
CHAIN = {
    "net.py": "def fetch():\n    return 1\n",
    "store.py": "from net import fetch\n\n\ndef load():\n    return fetch()\n",
    "view.py": "from store import load\n\n\ndef show():\n    return load()\n",
}
USERS = {f"part{n}.py": "from words import shout\n\nA = shout('a')\n" for n in range(4)}
WORDS = {"words.py": "def shout(s):\n    return s.upper()\n", **USERS}


@pytest.fixture
def coder(tmp_path):
    """As U:Cd only."""
    return lambda body: coder_script(tmp_path, f"{SWAP}if agent != 'U:Cd': sys.exit()\n{body}")


def coding_tasks(run):
    return [task for task in run.tasks if task.agent_type == "U:Cd"]


async def test_making_a_function_async_climbs_through_its_callers_after_one_approval(make_repo, coder):
    repo = make_repo(CHAIN)
    body = """
for path in files:
    assert path == 'net.py' or f'{path}, line 5: ' in prompt
    swap(path, 'def ', 'async def ')
    swap(path, 'return fetch', 'return await fetch')
    swap(path, 'return load', 'return await load')
"""
    async with working_team(repo, coder_command=coder(body)) as broker:
        run = await broker.wait(await broker.submit("net.py should not block while it waits"))
        assert (run.hold.kind, [task.attempts for task in run.tasks]) == ("breaking", [1, 0])
        await broker.approve(run.run_id)
        run = await broker.wait(run.run_id)
    assert (run.status, [task.target_files for task in coding_tasks(run)]) == ("succeeded", [[each] for each in CHAIN])
    assert "await load()" in git(repo, "show", f"{run.branch}:view.py")


async def test_a_caller_that_no_task_mends_is_named(make_repo, coder):
    command = coder("swap('net.py', 'fetch()', 'fetch(url)')")
    run = await run_intent(make_repo(CHAIN), "net.py is too rigid", {"allow_breaking": True}, coder_command=command)
    assert "Not adapted to the change: 1 use, at store.py:5 (fetch)" in [warning.message for warning in run.warnings]


async def test_a_wrong_guess_leaves_no_warning_about_the_file_that_was_guessed(make_repo, coder):
    repo = make_repo({**CHAIN, "banner.sh": "echo welcome banner\n"})
    command = coder("assert files == ['banner.sh']; swap('net.py', '1', '2')")
    run = await run_intent(repo, "The welcome banner is wrong", coder_command=command, attempts=1)
    assert (run.changed_files, "UNSUPPORTED" in [each.code for each in run.warnings]) == (["net.py"], False)


async def test_the_leads_plan_is_carried_out_and_is_no_part_of_the_change(make_repo, coder):
    tasks = [{"id": name, "description": f"Mark {name}", "files": [f"{name}.py"]} for name in ("view", "store")]
    body = f"""
Path(files[0]).open('a').write('MARK = 1')
Path(os.environ.get('VOLKS_PLAN_FILE', os.devnull)).write_text({json.dumps({"tasks": tasks})!r}, 'utf-16')
"""
    run = await run_intent(make_repo(CHAIN), "Mark net.py, and have the rest follow", coder_command=coder(body))
    assert ([task.task_id for task in coding_tasks(run)], run.changed_files) == (["T1", "store", "view"], list(CHAIN))


async def test_a_wide_intent_that_leaves_a_use_says_so(make_repo, coder):
    body = "for path in set(files) - {'part2.py'}: Path(path).write_text('A = str.upper(\"a\")')"
    run = await run_intent(make_repo(WORDS), "Stop using shout", coder_command=coder(body))
    assert len(coding_tasks(run)) == 4
    assert "1 use of shout left, at part2.py:3" in [warning.message for warning in run.warnings]


async def test_a_persons_plan_is_carried_out_in_the_graphs_order(make_repo, coder):
    tasks = [{"id": name, "description": f"Mark {name}", "files": [f"{name}.py"]} for name in ("view", "store")]
    plan = Plan.parse(json.dumps({"tasks": tasks}))
    body = "Path(files[0]).open('a').write(f\"MARK = {'MARK' in Path('store.py').read_text()}\")"
    run = await run_intent(repo := make_repo(CHAIN), "Mark them", {"plan": plan}, coder_command=coder(body))
    assert git(repo, "show", f"{run.branch}:view.py").endswith("MARK = True")


async def test_a_task_that_collided_sees_its_diff_and_both_edits_end_up_on_the_branch(make_repo, coder):
    repo = make_repo({"a.py": "", "b.py": "", "all.py": "NAMES = []\n"})
    body = """
name = files[0][0]
if 'NAMES.append' in Path('all.py').read_text() and 'another task changed all.py' in prompt:
    assert f"+NAMES.append('{name}')" in prompt
Path('all.py').open('a').write(f"NAMES.append('{name}')\\n")
"""
    run = await run_intent(repo, "Register it", {"each": "[ab].py"}, coder_command=coder(body), attempts=2)
    assert sorted(task.attempts for task in coding_tasks(run)) == [1, 2]
    assert git(repo, "show", f"{run.branch}:all.py").count("append") == 2


@pytest.mark.parametrize(
    ("history", "subject"),
    [
        ("Add part", "Fix fetch in net.py"),
        ("feat(net): add part", "fix: correct fetch in net.py"),
        ("ENH: Add part", "BUG: Fix fetch in net.py"),
        ("parts: add one", "net: fix fetch in net.py"),
    ],
)
async def test_a_commit_names_the_real_change_in_the_repositorys_style(make_repo, coder, history, subject):
    repo = make_repo(CHAIN)
    for _ in range(3):
        git(repo, "commit", "--allow-empty", "-m", history)
    intent = "The view crashes with a wrong number whenever somebody opens it on a Tuesday after lunch, which is a bug"
    run = await run_intent(repo, intent, coder_command=coder("swap('net.py', '1', '2')"), test_command=UNITTEST)
    assert git(repo, "log", "-1", "--format=%s", run.branch) == subject


@pytest.mark.parametrize(
    ("said", "subject"),
    [("Return two from fetch.\n\nIt was one.", "Return two from fetch"), ("I did it", "Add a second answer")],
)
def test_a_subject_is_the_leads_own_if_that_is_a_command_and_else_the_start_of_the_request(said, subject):
    description = "Add a second answer: when it is 1, true, t, yes or y, fetch gives two, and logs that it did so"
    lead = task("T1", "net.py", lead=True).model_copy(update={"description": description})
    request = Integrate(intent=description, source=SOURCE, tasks=[lead], patches=[], summaries={"T1": said})
    assert commit_message(request, lead, ["net.py"], "run1").partition("\n")[0] == subject
