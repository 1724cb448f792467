"""The whole job in a real browser, with a coding agent: proof, plans, revisions, landing and publishing."""

import json
import re
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, assert_fits_every_size, button, is_uncovered, see_impact
from tests.support.forge import server as forges
from tests.support.forge.gitlab import LoopbackGitLab
from tests.support.landing import Project, fix
from tests.support.parts import missing
from tests.support.repos import git

pytestmark = [pytest.mark.xdist_group("studio"), pytest.mark.slow]

BUG = "Fix mean in stats.py: it crashes when there are no values"
GUARDS = """\
    if xs is None:
        raise TypeError("mean needs values")
    if not xs:
        return 0
    return sum("""
MENDS_BUG = f"swap('stats.py', '    return sum(', {GUARDS!r}); case('mean_of_nothing', 'stats.mean([]) == 0')\n"
COMMENT = "Treat None like no values"
MEETS_COMMENT = """
assert 'line 3 of stats.py' in request and 'raise TypeError' in request
swap('stats.py', 'raise TypeError("mean needs values")', 'return 0')
case('mean_of_none', 'stats.mean(None) == 0')
"""


def says(text):
    event = {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    return f"print({json.dumps(event)!r}, flush=True)\n"


def spends(cost, summary):
    event = {"type": "result", "result": summary, "total_cost_usd": cost, "usage": {"input_tokens": 12_400}}
    return f"print({json.dumps(event)!r})\n"


def waits_for(file):
    return f"while not Path({str(file)!r}).exists(): time.sleep(0.1)\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def repos(project):
    return [project.repo]


@pytest.fixture(scope="module")
def coder_command(project):
    return project.coder


@pytest.fixture(scope="module", autouse=True)
def forge(tmp_path_factory, project, volks_home):
    if not find_spec("gitlab"):
        missing("The extra `forge`")
    forge = LoopbackGitLab(tmp_path_factory.mktemp("forge"))
    git(project.repo, "push", "-q", forge.repository(), "main")
    git(project.repo, "remote", "add", "origin", f"{forge.url}/{forges.PROJECT}.git")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOLKS_FORGE", forge.kind)
        patch.setenv("VOLKS_FORGE_URL", forge.url)
        patch.setenv(forge.token_variable, forges.TOKEN)
        yield forge
    forge.close()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def run_id_of(page):
    return re.search(r"#/runs/(\w+)", page.url)[1]


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_bug_goes_from_words_to_proof_a_revision_and_a_landed_branch(page, project, tmp_path, size):
    page.set_viewport_size(size)
    may_go_on, proof = tmp_path / "go", region(page, "Proof")
    project.teach(BUG, says("Reading stats.py") + waits_for(may_go_on) + MENDS_BUG + spends(0.04, "Guard mean"))
    project.teach(COMMENT, MEETS_COMMENT)

    see_impact(page, BUG)
    button(page, "Run it").click()
    expect(page.get_by_label("Agents")).to_contain_text("Reading stats.py")
    may_go_on.touch()
    expect(proof.get_by_role("heading")).to_have_text("Proven")
    expect(proof.get_by_role("listitem")).to_have_text([re.compile("test_mean_of_nothing.*Fails before.*Passes after")])
    expect(proof).to_be_in_viewport()
    expect(page.get_by_label("Agents")).to_contain_text("12,400 tokens · $0.04")
    assert_fits_every_size(page)

    page.get_by_role("tab", name="Inputs").click()
    expect(region(page, "What came of it")).to_contain_text(re.compile("stats.py.*Proven by.*test_mean_of_nothing"))
    expect(region(page, "Task T1")).to_contain_text("stats.py from line 1")
    expect(region(page, "Observed links")).not_to_contain_text(re.compile("@@|U:Cd"))
    page.get_by_role("tab", name="Progress").click()

    button(proof, "1 changed line was never run.").click()
    unrun = page.locator("[data-unrun]")
    expect(unrun).to_contain_text(["raise TypeError"])
    button(unrun, "Comment on line 3").click()
    page.keyboard.type(COMMENT)
    assert is_uncovered(page.get_by_label("Your comment on line 3"))
    page.reload()
    expect(page.get_by_label("Your comment on line 3")).to_have_value(COMMENT)
    assert_fits_every_size(page)
    button(page, "Revise with 1 comment").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(COMMENT)
    expect(proof).to_contain_text("test_mean_of_none")
    expect(proof).not_to_contain_text("never run")
    expect(region(page, "Related runs")).to_contain_text(BUG)

    moved = project.commit({"NOTES.md": f"Written at {size['width']}\n"})
    revision = page.url
    button(proof, "Land").click()
    expect(region(page, "Related runs")).to_contain_text(re.compile(f"Landed.*{COMMENT}"))
    branch = f"volks/{run_id_of(page)}"
    expect(proof).to_contain_text(f"git merge {branch}")
    expect(proof.get_by_role("heading")).to_have_text("Proven")
    button(proof, "Review").click()
    expect(page.locator(".diff .why")).to_have_text([COMMENT] * 2)
    assert_fits_every_size(page)
    assert project.holds(branch, "stats.mean([]) == stats.mean(None) == 0")
    assert git(project.repo, "merge-base", "main", branch) == git(project.repo, "rev-parse", "main") == moved

    page.goto(revision)
    expect(region(page, "Related runs")).to_contain_text("Landed in")
    expect(proof.locator(".primary:visible")).to_have_count(0)


def test_changed_expectations_are_shown_side_by_side_and_approved(page, studio, project):
    script = "swap('stats.py', '/ len(xs)', '/ len(xs) * 100'); swap('test_stats.py', '== 2', '== 200')"
    page.goto(f"/#/runs/{studio.submit(project.teach('Fix mean in stats.py to give a percentage', script))}")
    approval = page.get_by_role("form", name="Approval")
    expect(approval).to_contain_text("Approving accepts the new expectations")
    expect(approval.locator("mark")).to_have_text(["2", "200"])
    before, after = (approval.get_by_role("figure").nth(at).bounding_box() for at in (0, 1))
    assert before["y"] == after["y"]
    assert_fits_every_size(page)
    button(page, "Approve").click()
    expect(region(page, "Proof").get_by_role("heading")).to_have_text("Proven")


def test_the_plan_grows_while_it_is_watched(page, studio, project, tmp_path):
    tasks = [{"id": name, "description": f"Add {name}.py", "files": [f"{name}.py"]} for name in ("median", "mode")]
    script = (
        "if files[0] in ('median.py', 'mode.py'):\n"
        f"    {says('Writing the module')}    {waits_for(tmp_path / 'never')}"
        f"{waits_for(tmp_path / 'plan')}add('stats.py', '\\nPRECISION = 2\\n')\n"
        f"Path(os.environ['VOLKS_PLAN_FILE']).write_text({json.dumps({'tasks': tasks})!r})\n"
        f"{spends(0.11, 'Add the shared precision')}"
    )
    run_id = studio.submit(project.teach("Add more averages to stats.py", script))
    page.goto(f"/#/runs/{run_id}")
    expect(page.locator(".node")).to_have_count(1)
    (tmp_path / "plan").touch()
    expect(page.locator(".node")).to_contain_text(["Done", "Running", "Running"])
    expect(region(page, "Plan")).to_contain_text("Add median.py")
    agents = page.get_by_label("Agents").get_by_role("listitem")
    expect(agents).to_contain_text(["$0.11", "Writing the module", "Writing the module"])
    assert_fits_every_size(page)
    studio.api.post(f"/runs/{run_id}/cancel")


def test_an_edited_plan_is_checked_and_is_what_runs(page, studio, project, errors):
    see_impact(page, project.teach("Fix the docs of mean in stats.py", "add(files[0], '# Documented\\n')"))
    button(page, "Edit the plan").click()
    page.get_by_label("Task T1").get_by_label("What to do").fill("Explain mean")
    button(page, "Remove T2").click()
    button(page, "Add a task").click()
    added = page.get_by_label("Task T2")
    added.get_by_label("What to do").fill("Write the guide")
    added.get_by_label("Files").fill("../guide.md")
    page.get_by_label("T2 after T1").check()
    button(page, "See the impact").click()
    expect(page.get_by_role("alert")).to_contain_text("not a file inside the repository")
    assert "400" in errors.pop()

    added.get_by_label("Files").fill("guide.md\n")
    page.reload()
    button(page, "See the impact").click()
    expect(region(page, "Plan").locator(".node")).to_contain_text(["Explain mean", "Write the guide"])
    assert_fits_every_size(page)
    button(page, "Run it").click()
    expect(region(page, "Proof")).to_contain_text("Not proven")
    assert_fits_every_size(page)
    tasks = studio.wait(run_id_of(page))["tasks"]
    assert [(task["target_files"], task["waits_for"]) for task in tasks] == [(["stats.py"], []), (["guide.md"], ["T1"])]


def test_a_failed_run_is_run_again_with_the_same_options(page, studio):
    def assert_kept():
        expect(page.get_by_label("What should change?")).to_have_value("Nothing is to be done about mean")
        expect(page.locator(".chip")).to_have_text(["Target stats.py::mean", "Hold the finished change for my review"])

    page.get_by_label("What should change?").fill("Nothing is to be done about mean")
    button(page, "Options").click()
    page.get_by_label("Target", exact=True).fill("stats.py::mean")
    page.get_by_label("Hold the finished change for my review").check()
    assert_fits_every_size(page)
    button(page, "Run it").click()
    expect(page.locator(".heading .pill")).to_have_text("Failed")
    assert_fits_every_size(page)
    failed = page.url
    page.go_back()
    assert_kept()

    page.evaluate("sessionStorage.clear()")
    page.goto(failed)
    button(page, "Edit and run again").click()
    assert_kept()
    button(page, "Run it").click()
    page.wait_for_url(re.compile("#/runs/"))
    options = studio.api.get(f"/runs/{run_id_of(page)}/options").json()
    assert (page.url != failed, options["target"], options["review"]) == (True, "stats.py::mean", True)
    page.get_by_role("link", name="New change").click()
    expect(page.get_by_label("What should change?")).to_have_value("")
    expect(page.locator(".chip")).to_have_count(0)


def test_the_last_failing_output_shows_during_a_retry(page, studio, project, tmp_path):
    slow_test = f"import time\nfrom pathlib import Path\n{waits_for(tmp_path / 'never')}"
    script = (
        "if 'ys[1]' not in Path('stats.py').read_text():\n"
        "    swap('stats.py', 'ys[0]  # low', 'ys[1]  # low'); case('low', 'stats.low([1, 2]) == 1, \"too high\"')\n"
        f"else:\n    {waits_for(tmp_path / 'repair')}    add('test_stats.py', {slow_test!r})\n"
    )
    run_id = studio.submit(project.teach("Fix low in stats.py: it is not the least", script))
    page.goto(f"/#/runs/{run_id}/tests")
    expect(page.get_by_text("This is the last attempt that was tested")).to_be_visible()
    expect(region(page, "Output")).to_contain_text("too high")
    assert_fits_every_size(page)

    (tmp_path / "repair").touch()
    studio.wait(run_id, until=lambda run: run["stage"] == "verification" and not run["tests"])
    page.reload()
    expect(region(page, "Output")).to_contain_text("too high")
    studio.api.post(f"/runs/{run_id}/cancel")


def test_a_run_that_breaks_tests_lists_them_and_leads_to_their_output(page, studio, project):
    intent = project.teach("The mean in stats.py is off", "swap('stats.py', '/ len(xs)\\n', '/ len(xs) + 1\\n')")
    page.goto(f"/#/runs/{studio.submit(intent)}")
    expect(page.locator(".notice").filter(has_text="leaves 1 test failing")).to_contain_text("test_mean")
    expect(page.locator("main")).not_to_contain_text("what kind of change")
    button(page, "See the output").click()
    expect(page.locator(".figures dd").first).to_have_text("Failing")
    expect(region(page, "Output")).to_contain_text("AssertionError")
    assert_fits_every_size(page)


def test_a_landing_names_its_runs_while_it_works_and_counts_those_left_out(page, studio, project, tmp_path):
    intents = [project.teach(*fix("low", value)) for value in (1, 2)]
    runs = [studio.wait(run_id)["run_id"] for run_id in [studio.submit(intent) for intent in intents]]
    project.teach("Land", waits_for(tmp_path / "give up"))
    page.goto(f"/#/runs/{studio.api.post('/landings', json={'run_ids': runs}).json()['run_id']}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Land 2 runs")
    expect(region(page, "Related runs").get_by_role("link")).to_have_text(intents)
    (tmp_path / "give up").touch()
    expect(page.get_by_role("heading", level=1)).to_have_text("Landed 1 of 2 runs")
    expect(region(page, "Related runs").get_by_role("listitem")).to_contain_text(["Not landed", "Landed"])
    assert_fits_every_size(page)


def test_chosen_runs_are_landed_together_and_published(page, studio, project, forge, errors):
    intents = [project.teach(*fix(name, 7)) for name in ("high", "span")]
    runs = [studio.wait(run_id)["run_id"] for run_id in [studio.submit(intent) for intent in intents]]
    page.get_by_role("link", name="Runs").click()
    for intent in reversed(intents):
        page.get_by_label(f"Choose {intent}").check()
    assert_fits_every_size(page, must_show=button(page, "Land 2 runs"))
    button(page, "Land 2 runs").click()
    expect(region(page, "Related runs").get_by_role("link")).to_have_text(intents)
    landing = studio.wait(run_id_of(page))
    assert landing["landed"] == runs
    assert project.holds(landing["branch"], "stats.high([]) == stats.span([]) == 7")

    button(page, "Publish…").click()
    page.get_by_label("Into branch").fill("nowhere")
    button(page, "Push and open").click()
    expect(page.get_by_role("alert")).to_contain_text("has no branch nowhere; name another under “Into branch”")
    assert "400" in errors.pop()
    assert_fits_every_size(page)
    page.get_by_label("Into branch").fill("")
    button(page, "Push and open").click()
    expect(region(page, "Proof").get_by_role("link")).to_have_attribute("href", re.compile(f"^{forge.url}"))
    assert [(pull.branch, pull.base, pull.draft) for pull in forge.pulls] == [(landing["branch"], "main", False)]
    assert_fits_every_size(page)

    forge.add_thread("stats.py", 12, "Say why it is 7")
    button(page, "Revise from its review").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Address the review of the pull request")
