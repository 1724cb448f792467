import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import SIZES, chromium, overflow, wide_repository
from tests.support.repos import commit_all, git, write_files
from tests.support.studio import RENAME, TOKEN, StandInAnalyzer
from tests.support.team import coder_script

pytestmark = pytest.mark.xdist_group("studio")
expect.set_options(timeout=60_000)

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


@pytest.fixture(scope="module")
def repos(repos):
    others = [
        write_files(repos[0].with_name(name), files) for name, files in (("odd", ODD), ("wide", wide_repository()))
    ]
    for repo in others:
        commit_all(repo)
    return repos + others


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


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def errors():
    """What the console said. A test that expects an error takes it out."""
    found = []
    yield found
    assert not found


@pytest.fixture
def page(browser, studio, errors):
    page = browser.new_page(base_url=studio.address, viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: request.url.startswith(studio.address) or errors.append(request.url))
    page.goto(f"/#token={TOKEN}")
    yield page
    page.close()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def see_impact(page, intent, repository="shop"):
    page.get_by_label("Repository").select_option(repository)
    page.get_by_label("What should change?").fill(intent)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".graph").first).to_be_visible()


def assert_fits_every_size(page, must_show=None):
    for width, height in reversed(SIZES):
        page.set_viewport_size({"width": width, "height": height})
        assert overflow(page) == [], f"at {width}x{height}"
        if must_show:
            expect(must_show).to_be_in_viewport()


def test_a_change_is_examined_submitted_approved_and_finished(page, studio):
    assert TOKEN not in page.url
    see_impact(page, RENAME)
    expect(page.locator(".node[data-tone=critical]")).to_contain_text("pricing.py")
    expect(page.get_by_role("region", name="Breaking changes")).to_contain_text("calc_total")
    expect(page.get_by_role("region", name="Tests")).to_contain_text("tests/test_pricing.py")
    assert_fits_every_size(page)

    button(page, "Run it").click()
    expect(page.get_by_role("form", name="Approval")).to_contain_text("breaks a public name")
    expect(page.locator("[data-escalation]").last).to_contain_text("Approval required")
    expect(page.locator(".node").first).to_contain_text("Pending")
    assert_fits_every_size(page)

    expect(page).to_have_title(f"Needs approval: {RENAME}")
    button(page, "Approve").press("Enter")
    expect(page.get_by_text("files changed, verified by tests")).to_be_visible()
    expect(page.get_by_role("tab", name="Progress")).to_be_focused()
    expect(page.locator(".node:not([data-tone=good])")).to_have_count(0)
    expect(page.locator(".timeline > li").last).to_contain_text("Run finished")
    branch = f"volks/{page.url.rpartition('/')[2]}"
    assert "def order_total" in git(studio.repos[0], "show", f"{branch}:shop/pricing.py")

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
    button(page, "left.py::twin").click()
    assert_fits_every_size(page)
    button(page, "Plan again").click()
    button(page, "Plan it as a deprecation").click()
    expect(page.get_by_role("form", name="Approval")).to_contain_text("ready for your review")
    expect(page.locator(".node").first).to_contain_text("Done")


def test_a_retry_is_shown_while_it_runs_and_can_be_cancelled(page, studio):
    page.goto(f"/#/runs/{studio.submit('Fix the rounding bug in shop/pricing.py')}")
    expect(page.locator(".timeline").get_by_text("Retry 1")).to_be_visible()
    expect(page.locator(".node").first).to_contain_text("Running")
    expect(page.get_by_text("Reading <b>pricing.py</b>")).to_be_visible()
    page.get_by_label("Escalations only").check()
    expect(page.locator(".timeline > li:visible").last).to_contain_text("was made a symlink")
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Cancel run").click()
    expect(page.locator(".heading .pill")).to_have_text("Cancelled")
    button(page, "Edit and run again").click()
    expect(page.get_by_label("What should change?")).to_have_value("Fix the rounding bug in shop/pricing.py")


def test_an_intent_that_matches_nothing_has_an_unknown_impact_and_its_draft_keeps_its_repository(page):
    page.get_by_label("Repository").select_option("odd")
    page.get_by_label("What should change?").fill("Rename no_such_name to other")
    page.reload()
    expect(page.get_by_label("Repository")).to_have_value("odd")
    button(page, "See the impact").click()
    expect(page.get_by_text("The impact is unknown")).to_be_visible()
    expect(page.locator(".figures")).to_have_count(0)


def test_the_claims_pane_shows_its_four_states_at_every_size(page, studio, errors):
    page.goto(f"/#/runs/{studio.finished_run()}/inputs")
    pane, observed = page.get_by_label("Proposed claims"), page.get_by_label("Observed links")

    def check(state, text):
        expect(pane).to_have_attribute("data-state", state)
        assert_fits_every_size(page, must_show=pane.get_by_text(text).first)
        expect(observed).to_contain_text("shop/pricing.py")

    check("unavailable", "No analyzer is configured")
    links = observed.inner_text()

    analyzer = studio.use_analyzer(StandInAnalyzer(reviewStatus="confirmed"))
    analyzer.may_answer.clear()
    page.reload()
    button(pane, "Analyze").click()
    check("loading", "Waiting for stand-in")
    assert not errors

    analyzer.may_answer.set()
    check("error", "result is invalid")
    assert "502" in errors.pop()  # Chromium itself logs every refused request.

    studio.use_analyzer(StandInAnalyzer())
    button(pane, "Try again").click()
    check("result", "Give the total a clearer name")
    assert observed.inner_text() == links


def test_verdicts_on_claims_outlast_a_reload(page, studio, finished):
    studio.use_analyzer(StandInAnalyzer())
    studio.api.post("/intent-analysis", json={"run_id": finished})
    page.goto(f"/#/runs/{finished}/inputs")
    claims = page.locator(".claim")
    for at, (name, status) in enumerate([("Confirm", "confirmed"), ("Reject", "rejected")]):
        button(claims.nth(at), name).press("Enter")
        expect(claims.nth(at)).to_have_attribute("data-review", status)
        expect(button(claims.nth(at), name)).to_be_focused()
    button(claims.nth(2), "Supersede").click()
    page.keyboard.type("It is a test\n")
    expect(claims.nth(2)).to_contain_text("It is a test")
    page.reload()
    expect(claims.locator(".pill")).to_have_text(["Confirmed", "Rejected", "Superseded"])
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        button(page, "Analyze again").click()
    assert "without your verdicts" in asked.value.message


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
    first, second = (page.get_by_role("region", name="Plan").locator(".node").nth(at).bounding_box() for at in (0, 1))
    assert first["y"] - second["y"] < 250
    affected.locator(".node").nth(1).click()
    expect(affected.get_by_role("status")).to_have_text("15 files in apps/app00/")
    affected.get_by_label("Filter by path").fill("part101")
    expect(affected.locator(".rows > li")).to_have_text([re.compile("apps/app00/part101.py")])
    assert_fits_every_size(page)


def test_health_lists_the_volks_in_light_and_dark(page):
    page.get_by_role("link", name="Health").click()
    expect(page.get_by_role("row", name="Coder")).to_contain_text("2 of 2")
    assert_fits_every_size(page)
    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_a_token_from_an_earlier_start_leads_to_advice(page, errors):
    expect(page.get_by_label("What should change?")).to_be_visible()
    page.goto("/#token=no-longer-the-token")
    expect(page.get_by_text("Studio needs its token")).to_be_visible()
    assert "401" in errors.pop()
