"""The Inputs tab, with its pane of proposed claims, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_fits_every_size, button, is_uncovered
from tests.support.processes import eventually
from tests.support.studio import StandInAnalyzer

pytestmark = [pytest.mark.xdist_group("studio"), pytest.mark.slow]


@pytest.fixture
def claims(page, studio, finished, request):
    """The cards of an analysis that no other test has judged."""
    studio.use_analyzer(StandInAnalyzer(reason=f"It is for {request.node.name}."))
    studio.api.post("/intent-analysis", json={"run_id": finished})
    page.goto(f"/#/runs/{finished}/inputs")
    expect(page.locator(".claim")).to_have_count(3)
    return page.locator(".claim")


def supersede(card, successor):
    button(card, "Supersede").click()
    card.get_by_label("Superseded by").select_option(successor)
    button(card, "Save").click()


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


def test_verdicts_on_claims_outlast_a_reload(page, claims):
    for at, (name, status) in enumerate([("Confirm", "confirmed"), ("Reject", "rejected")]):
        button(claims.nth(at), name).press("Enter")
        expect(claims.nth(at)).to_have_attribute("data-review", status)
        expect(button(claims.nth(at), name)).to_be_focused()
    button(claims.nth(2), "Supersede").click()
    page.keyboard.type("It is a test\n")
    expect(claims.nth(2)).to_contain_text("It is a test")
    page.reload()
    expect(claims.locator(".pill")).to_have_text(["Confirmed", "Rejected", "Superseded"])


def test_an_analysis_outlasts_a_reload_and_can_be_cancelled(page, studio, finished, claims):
    pane, first = page.get_by_label("Proposed claims"), claims.first.inner_text()

    def start_and_reload(analyzer):
        studio.use_analyzer(analyzer).may_answer.clear()
        button(pane, "Analyze again").click()
        eventually(lambda: page.wait_for_timeout(20) or analyzer.packets)
        page.reload()
        expect(pane).to_contain_text("Waiting for stand-in")
        return analyzer

    cancelled = start_and_reload(StandInAnalyzer(reason="It comes too late."))
    button(pane, "Cancel").click()
    expect(pane).to_have_attribute("data-state", "result")
    cancelled.may_answer.set()
    page.reload()
    expect(claims.first).to_have_text(first, use_inner_text=True)

    start_and_reload(StandInAnalyzer(reason="It was worth the wait.")).may_answer.set()
    expect(claims.first).to_contain_text("It was worth the wait.")


def test_verdicts_given_in_another_tab_are_not_replaced_unasked(page, studio, finished, claims):
    stored = studio.api.get(f"/runs/{finished}/claims").json()["stored"]
    review = {"analysis_id": stored["id"], "claim_id": "claim:0", "status": "confirmed"}
    studio.api.post(f"/runs/{finished}/reviews", json=review)
    analyzer = studio.use_analyzer(StandInAnalyzer())
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        button(page, "Analyze again").click()
    assert "without your verdicts" in asked.value.message
    expect(claims.first).to_have_attribute("data-review", "confirmed")
    assert not analyzer.packets


def test_trying_again_shows_the_claims_that_another_tab_has_got_meanwhile(page, studio, finished, claims, errors):
    studio.use_analyzer(StandInAnalyzer(fails=True))
    button(page, "Analyze again").click()
    expect(page.get_by_role("alert")).to_contain_text("ran out of time")
    assert "502" in errors.pop()
    analyzer = studio.use_analyzer(StandInAnalyzer(reason="Another tab asked."))
    studio.api.post("/intent-analysis", json={"run_id": finished})
    button(page, "Try again").click()
    expect(claims.first).to_contain_text("Another tab asked.")
    assert len(analyzer.packets) == 1


def test_judging_one_claim_leaves_the_note_and_the_open_grounds_of_another(claims):
    claims.first.get_by_text("and limits").click()
    button(claims.first, "Supersede").click()
    claims.first.get_by_label("What holds instead").fill("Half a thought")
    button(claims.nth(1), "Confirm").click()
    expect(claims.nth(1)).to_have_attribute("data-review", "confirmed")
    expect(claims.first.get_by_label("What holds instead")).to_have_value("Half a thought")
    expect(claims.first.get_by_text("not in the packet")).to_be_visible()
    expect(button(claims.nth(1), "Confirm")).to_be_focused()


def test_two_claims_cannot_supersede_each_other_and_a_phone_shows_why(page, claims, errors):
    page.set_viewport_size(PHONE)
    supersede(claims.first, "claim:1")
    expect(claims.first).to_have_attribute("data-review", "superseded")
    supersede(claims.nth(1), "claim:0")
    expect(claims.nth(1).get_by_role("alert")).to_contain_text("itself superseded by this one")
    expect(claims.nth(1)).to_have_attribute("data-review", "proposed")
    assert is_uncovered(claims.nth(1).get_by_role("alert"))
    assert "400" in errors.pop()


def test_on_a_phone_the_sheet_covers_neither_the_focus_nor_an_error(page, claims, errors):
    page.set_viewport_size(PHONE)
    page.get_by_role("tab", name="Tests").press("Enter")
    page.keyboard.press("ArrowRight")
    assert is_uncovered(page.get_by_role("tab", name="Inputs"))

    button(page, "Publish…").click()
    button(page, "Push and open").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has no remote")
    assert is_uncovered(page.get_by_role("alert"))
    assert "400" in errors.pop()

    page.get_by_role("link", name="Health").focus()
    last = button(claims.last, "Supersede")
    while not last.evaluate("(button) => button === document.activeElement"):
        page.keyboard.press("Tab")
        focused = page.locator(":focus")
        assert is_uncovered(focused), focused.inner_text()
