"""From words to a run, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, ask, assert_fits_every_size, button, see_impact, wide_repository
from tests.support.messages import messages_with_flags
from tests.support.repos import commit_all, git, write_files
from tests.support.studio import RENAME, TOKEN, StandInAnalyzer, example
from tests.support.team import coder_script
from volks.protocol.words import BREAKS, plain

pytestmark = pytest.mark.xdist_group("studio")

SPEAKS_TO_THE_PAGE = [
    *(f"volks/{name}/**/*.py" for name in ("pm", "qa", "architect", "client/landing", "client/publishing")),
    *(f"volks/client/{name}.py" for name in ("preparation", "requests", "sending", "summary")),
    *(f"orchestrator/{name}/**/*.py" for name in ("changes", "impact/requests", "impact/targeting", "site")),
    "orchestrator/impact/*.py",
]
MARKUP = "<img src=x onerror=alert(1)>"
ODD = {
    **dict.fromkeys(["left.py", "right.py"], "def twin():\n    return 2\n"),
    "latin.py": b"# coding: latin-1\r\nimport tools\r\n\r\ntools._helper()  # caf\xe9\r\n",
    "tools.py": "def _helper():\n    return 1\n",
    f"{MARKUP}.py": f"from tools import _helper\n\nVALUE = _helper()  # {MARKUP} \u202e {'x' * 400}\n",
    "test_tools.py": f"""
        import unittest

        import tools


        class Tools(unittest.TestCase):
            def test_it(self):
                print("{MARKUP}")
                self.assertEqual(tools._helper(), 1)
        """,
}
GO = {"go.mod": "module example.com/till\n\ngo 1.21\n", "till.go": "package till\n\nfunc Total() int { return 0 }\n"}


@pytest.fixture(scope="module")
def repos(repos):
    projects = {"odd": ODD, "wide": wide_repository(), "go": GO}
    others = [write_files(repos[0].with_name(name), files) for name, files in projects.items()]
    for repo in others:
        commit_all(repo)
    return [*repos, *others, example(repos[0].with_name("site"))]


@pytest.fixture(scope="module")
def coder_command(tmp_path_factory):
    """Its first attempt is not accepted. The next waits until it is stopped."""
    script = """
        tried = Path(__file__).with_name("tried")
        if tried.exists():
            print("Reading <b>pricing.py</b>", flush=True)
            time.sleep(200)
        tried.touch()
        Path("link").symlink_to(files[0])
        """
    return coder_script(tmp_path_factory.mktemp("coder"), script)


@pytest.mark.slow
def test_a_change_is_examined_submitted_approved_and_finished(page, studio):
    assert TOKEN not in page.url
    see_impact(page, RENAME)
    expect(page.locator(".node[data-tone=target]")).to_contain_text("pricing.py")
    expect(page.get_by_role("region", name="Breaking changes")).to_contain_text("calc_total")
    expect(page.get_by_role("region", name="Tests")).to_contain_text("tests/test_pricing.py")
    assert_fits_every_size(page)

    button(page, "Run it").click()
    approval = page.get_by_role("form", name="Approval")
    expect(approval).to_contain_text("calc_total in shop/pricing.py is renamed")
    expect(approval).to_contain_text("Approving goes ahead, on a new branch")
    expect(page.locator("[data-escalation]").last).to_contain_text("Approval required")
    expect(page.locator(".timeline").get_by_text("Escalation", exact=True)).to_have_count(1)
    expect(page.locator(".node").first).to_contain_text("Pending")
    expect(page.locator("main")).not_to_contain_text(re.compile(r"alias|ERR-\d"))
    assert_fits_every_size(page)

    expect(page).to_have_title(f"Needs approval: {RENAME}")
    button(page, "Approve").press("Enter")
    expect(page.get_by_role("region", name="Proof")).to_contain_text("Behaviour preserved")
    expect(page.get_by_role("tab", name="Progress")).to_be_focused()
    expect(page.locator(".node:not([data-tone=good])")).to_have_count(0)
    expect(page.locator(".timeline > li").last).to_contain_text("Run finished")
    branch = f"volks/{page.url.rpartition('/')[2]}"
    assert "def order_total" in git(studio.repos[0], "show", f"{branch}:shop/pricing.py")

    expect(page.get_by_role("region", name="Proof")).to_contain_text(f"git merge {branch}")

    page.get_by_role("tab", name="Progress").press("ArrowRight")
    expect(page.get_by_role("region", name="Affected files")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".added mark").first).to_contain_text("order_total")
    expect(page.locator(".diff summary").filter(has_text="shop/cart.py")).to_contain_text("Use order_total in")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("region", name="Output")).to_contain_text(re.compile(r"Ran \d+ tests"))
    assert_fits_every_size(page)


def test_an_unsure_run_takes_a_target_and_becomes_a_deprecation(page, studio):
    page.goto(f"/#/runs/{studio.submit('Rename the function twin to double', repository='odd', review=True)}")
    expect(button(page, "twin in right.py")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--target")
    assert_fits_every_size(page)
    button(page, "twin in left.py").click()
    button(page, "Keep the old name too").click()
    expect(page.get_by_role("form", name="Approval")).to_contain_text("ready for your review")
    expect(page.locator(".node").first).to_contain_text("Done")
    button(page.get_by_role("form", name="Approval"), "Review").click()
    expect(page.locator(".added").first).to_be_in_viewport()
    page.goto(page.url.removesuffix("/diff"))
    expect(page.get_by_role("tab", name="Diff")).to_have_attribute("aria-selected", "true")


def test_a_retry_is_shown_while_it_runs_and_can_be_cancelled(page, studio):
    page.goto(f"/#/runs/{studio.submit('Fix the rounding bug in shop/pricing.py')}")
    expect(page.locator(".timeline").get_by_text("Retry 1")).to_be_visible()
    expect(page.locator(".node").first).to_contain_text("Running")
    expect(page.get_by_label("Agents")).to_contain_text("Reading <b>pricing.py</b>")
    page.set_viewport_size(DESKTOP | {"height": 700})
    page.reload()
    expect(page.locator(".timeline > li").last).to_be_in_viewport()
    page.get_by_label("Escalations only").check()
    expect(page.locator(".timeline > li:visible").last).to_contain_text("was made a symlink")
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Cancel run").click()
    expect(page.locator(".heading .pill")).to_have_text("Cancelled")
    expect(page.locator(".notice")).to_have_count(0)
    button(page, "Edit and run again").click()
    expect(page.get_by_label("What should change?")).to_have_value("Fix the rounding bug in shop/pricing.py")


def test_a_run_that_is_edited_and_run_again_keeps_its_base(page, studio):
    run_id = studio.submit(base="HEAD~0", plan_only=True)
    page.goto(f"/#/runs/{run_id}")
    button(page, "Edit and run again").click()
    expect(page.locator(".chip")).to_have_text(["Start from HEAD~0"])
    button(page, "Options").click()
    page.get_by_label("Stop at the plan").check()
    button(page, "Run it").click()
    expect(page.locator(".heading .pill")).to_have_text("Planned")
    again = page.url.partition("#/runs/")[2].partition("/")[0]
    assert again != run_id
    assert studio.api.get(f"/runs/{again}/options").json()["base"] == "HEAD~0"


def test_an_intent_that_matches_nothing_has_an_unknown_impact_and_its_draft_keeps_its_repository(page):
    page.get_by_label("Repository").select_option("odd")
    page.get_by_label("What should change?").fill("Rename nothing_here to other")
    page.reload()
    expect(page.get_by_label("Repository")).to_have_value("odd")
    button(page, "See the impact").click()
    expect(page.locator(".result")).to_contain_text("The impact is unknownnothing_here is not in the repository")
    expect(page.locator(".figures")).to_have_count(0)
    ask(page, "asdf qwer")
    expect(page.locator(".result")).to_contain_text("Nothing in the repository matches")
    expect(page.get_by_role("region", name="Warnings")).to_have_count(0)


@pytest.mark.slow
def test_markup_in_intents_paths_diffs_output_and_claims_stays_text(page, studio):
    def check(part):
        expect(page.locator(part).filter(has_text=MARKUP).first).to_be_visible()
        expect(page.locator("main img")).to_have_count(0)
        assert_fits_every_size(page)

    see_impact(page, "Rename _helper to _aid", "odd")
    check(".node")
    studio.submit(MARKUP, repository="odd")
    page.goto("/#/runs")
    check(".links a")
    page.get_by_role("link", name=MARKUP).click()
    check("h1")
    check(".timeline")

    run_id = studio.finished_run("Rename _helper to _aid", repository="odd")
    studio.use_analyzer(StandInAnalyzer(reason=MARKUP))
    studio.api.post("/intent-analysis", json={"run_id": run_id})
    page.goto(f"/#/runs/{run_id}/diff")
    check(".added")
    expect(page.locator(".added").filter(has_text=MARKUP)).to_contain_text("\\u202e")
    expect(page.locator(".added").filter(has_text="café")).to_be_visible()
    for tab, part in (("Tests", ".output"), ("Inputs", ".claim"), ("Inputs", ".link")):
        page.get_by_role("tab", name=tab).click()
        check(part)


def test_five_hundred_affected_files_make_a_graph_that_fits_the_screen_and_loses_none(page):
    see_impact(page, "Rename now in core/clock.py to current_time", "wide")
    affected = page.get_by_role("region", name="Affected files")
    sizes = [int((re.findall(r"(\d+) files", text) or [1])[0]) for text in affected.locator(".node").all_inner_texts()]
    assert sum(sizes) == 501
    assert affected.locator(".graph").bounding_box()["height"] < 600
    first, second = (
        page.get_by_role("region", name="Plan", exact=True).locator(".node").nth(at).bounding_box() for at in (0, 1)
    )
    assert first["y"] - second["y"] < 250
    affected.locator(".node").nth(1).click()
    expect(affected.get_by_role("status")).to_have_text("15 files in apps/app00/")
    affected.get_by_label("Filter by path").fill("part101")
    expect(affected.locator(".rows > li")).to_have_text([re.compile("apps/app00/part101.py")])
    assert_fits_every_size(page)


@pytest.mark.parametrize(
    ("intent", "choice", "broken"),
    [
        ("Rename Crat to Basket", "Cart in shop/cart.py", "Cart is renamed"),
        ("Rename calc_totl to order_total", "calc_total in shop/pricing.py", "calc_total is renamed"),
    ],
)
def test_a_mistyped_name_offers_what_is_spelt_like_it(page, intent, choice, broken):
    ask(page, intent)
    expect(button(page, choice)).to_be_visible()
    expect(page.locator(".result")).not_to_contain_text(re.compile("revenue|not indexed"))
    assert_fits_every_size(page)
    button(page, choice).click()
    expect(page.get_by_role("region", name="Breaking changes")).to_contain_text(broken)


def test_a_target_stays_in_sight_and_does_not_follow_other_words_or_another_repository(page):
    ask(page, "Rename Crat to Basket")
    button(page, "Cart in shop/cart.py").click()
    chip, breaks = button(page, "Target shop/cart.py::Cart"), page.get_by_role("region", name="Breaking changes")
    expect(breaks).to_contain_text("Cart is renamed")
    page.get_by_label("What should change?").fill("Rename Crat to Basket, please")
    expect(chip).to_be_visible()

    ask(page, "Rename revenue to turnover")
    expect(breaks).to_contain_text("revenue is renamed")
    expect(chip).to_be_hidden()
    assert_fits_every_size(page)
    button(page, "Use it here").click()
    expect(chip).to_be_visible()
    page.get_by_label("Repository").select_option("odd")
    button(page, "Options").click()
    expect(page.get_by_label("Target", exact=True)).to_have_value("")
    see_impact(page, "Rename _helper to _aid")
    expect(button(page, "Use it here")).to_be_visible()
    page.get_by_label("What should change?").fill("A third request")
    expect(button(page, "Use it here")).to_have_count(0)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Rename revenue to {}", "2fast"),
        ("Rename revenue to {} in shop/report.py", "class"),
        ("Rename revenue to {}", "total_of"),
    ],
    ids=["no name", "a keyword", "taken"],
)
@pytest.mark.slow
def test_a_new_name_that_will_not_do_can_be_corrected_before_a_run(page, words, name):
    ask(page, words.format(name))
    expect(page.get_by_role("heading", name="That will not work")).to_be_visible()
    expect(page.locator(".figures")).to_have_count(0)
    button(page, "Change the words").click()
    page.keyboard.type("takings")
    expect(page.get_by_label("What should change?")).to_have_value(words.format("takings"))


@pytest.mark.slow
def test_a_removal_of_what_is_in_use_can_become_a_deprecation_before_a_run(page):
    ask(page, "Remove calc_total from shop/pricing.py")
    expect(page.locator(".result .notice")).to_contain_text("still used at shop/cart.py")
    assert_fits_every_size(page)
    button(page, "Deprecate it instead").click()
    expect(page.get_by_role("region", name="Plan", exact=True)).to_contain_text("Deprecate calc_total")


@pytest.mark.slow
def test_no_alias_is_offered_in_a_language_that_has_none(page):
    button(page, "Options").click()
    page.get_by_label("Keep the old name").check()
    ask(page, "Rename Total to Sum", "go")
    expect(page.locator(".result .notice")).to_contain_text("cannot keep Total as an alias")
    button(page, "Do not keep the old name").click()
    expect(page.get_by_role("region", name="Breaking changes")).to_contain_text("Total is renamed")
    button(page, "Run it").click()
    expect(page.get_by_role("form", name="Approval").get_by_role("button")).to_have_text(["Review", "Approve"])


@pytest.mark.slow
def test_an_edit_of_a_site_is_its_own_target_and_needs_no_test_or_plan(page):
    see_impact(page, "Mark Pantry as featured", "site")
    expect(page.get_by_role("region", name="Affected files").locator(".pill")).to_have_text(["Target"])
    expect(page.get_by_role("region", name="Tests")).to_have_count(0)
    expect(button(page, "Edit the plan")).to_have_count(0)


@pytest.mark.slow
def test_an_answered_question_is_not_blamed_for_having_no_test(page, studio):
    page.goto(f"/#/runs/{studio.submit('Which projects use Python?', repository='site')}/diff")
    expect(page.locator(".notice")).to_contain_text("AnswerPantry")
    expect(page.get_by_role("tabpanel")).to_contain_text("The run changed no file")
    expect(page.locator("main")).not_to_contain_text(re.compile("verified|proven"))


def test_a_new_name_that_will_not_do_can_be_corrected_in_a_run(page, studio):
    run_id = studio.submit("Rename revenue to 2fast", review=True)
    page.goto(f"/#/runs/{run_id}")
    approval = page.get_by_role("form", name="Approval")
    expect(approval).to_contain_text("That will not work2fast is not a valid new name")
    expect(approval.get_by_role("textbox")).to_have_count(0)
    expect(page.locator(".heading .pill")).to_have_text("Needs your answer")
    assert_fits_every_size(page)
    button(page, "Change the words").click()
    expect(page.get_by_label("What should change?")).to_have_value("Rename revenue to 2fast")
    expect(button(page, "Hold the finished change for my review")).to_be_visible()
    assert studio.wait(run_id, until=lambda run: not run["hold"])["status"] == "cancelled"


def test_a_report_has_plain_words_and_an_ordinary_plan_no_warning(page):
    see_impact(page, "Fix the rounding bug in calc_total in shop/pricing.py")
    expect(page.locator("main")).not_to_contain_text(
        re.compile(r"critical|ERR-\d|BUGFIX|in parallel|--target", re.IGNORECASE)
    )
    expect(page.get_by_role("region", name="Warnings")).to_have_count(0)


def test_the_page_says_what_the_terminal_does_but_names_no_flag(page):
    def on_the_page(texts):
        return page.evaluate("async (texts) => texts.map((await import('/page/plain.js')).plain)", texts)

    coded = [f"ERR-007 {kind} f (a.py). Keep it for now." for kind in BREAKS]
    coded += ["Module not indexed: nothing_here is not in the repository.", "Module not indexed: nothing in it"]
    assert [text.replace("`", "") for text in on_the_page(coded)] == [plain(text) for text in coded] != coded
    messages = messages_with_flags(*SPEAKS_TO_THE_PAGE)
    assert len(messages) > 10
    assert [text for text in on_the_page(messages) if "--" in text] == []
    assert on_the_page(["Add a --target flag"]) == ["Add a --target flag"]
