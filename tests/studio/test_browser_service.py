"""Health, the token and a team with no coding agent, in a real browser."""

import json

import pytest
import redis
from playwright.sync_api import expect

from tests.support.browser import ask, assert_fits_every_size, button
from tests.support.command import volks
from tests.support.repos import git, write_files
from tests.support.studio import RENAME
from volks.client.discovery import service_url
from volks.config.settings import load_settings

pytestmark = [pytest.mark.xdist_group("studio"), pytest.mark.slow]


@pytest.fixture
def letters(page, studio):
    """The rows of the dead letters, of which the test leaves none."""
    page.get_by_role("link", name="Health").click()
    yield page.locator(".letter")
    while left := studio.api.get("/health").json()[0]["dead_letters"]:
        studio.api.post("/dead-letters/discard", json={"ids": [letter["id"] for letter in left]})


def put_on_the_bus(studio, *entries, inbox="U:BA"):
    settings = load_settings(studio.repos[0])
    with redis.Redis.from_url(service_url(settings)) as client:
        for entry in entries:
            text = entry if isinstance(entry, str) else json.dumps(entry)
            client.xadd(
                f"{{{settings.namespace}}}:inbox:{inbox}",
                {"cxp": text},
            )


def request_with(**payload):
    return {"sender": "U:Ox", "recipient": "U:BA", "subject": "implement", "payload": payload}


def test_health_lists_the_volks_in_light_and_dark(page):
    page.get_by_role("link", name="Health").click()
    expect(page.get_by_role("row", name="Coder")).to_contain_text("2 of 2")
    assert_fits_every_size(page)
    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_a_malformed_message_can_only_be_discarded_and_is_no_run(page, studio, letters):
    put_on_the_bus(studio, "{not json", request_with(words="Fix it"))
    expect(letters).to_have_count(2)
    expect(letters).to_contain_text(["would only fail again"] * 2)
    expect(letters.locator("time")).to_have_count(2)
    expect(button(page, "Replay")).to_have_count(0)
    assert_fits_every_size(page)
    assert all(run["intent"] for run in studio.api.get("/runs").json())
    button(letters.first, "Discard").click()
    expect(letters).to_have_count(1)


def test_a_sound_message_that_went_astray_is_replayed(page, studio, letters):
    put_on_the_bus(studio, request_with(requirements=RENAME), inbox="U:Qa")
    expect(letters).to_contain_text("put in the inbox of U:Qa")
    assert_fits_every_size(page)
    button(letters, "Replay").click()
    expect(page).to_have_title(f"Needs approval: {RENAME}")


def test_a_letter_that_is_being_read_stays_open_and_every_letter_is_counted(page, studio, letters):
    put_on_the_bus(studio, "the first")
    letters.get_by_text("The message", exact=True).press("Enter")
    put_on_the_bus(studio, "the second")
    expect(letters).to_have_count(2)
    expect(page.get_by_text("the first")).to_be_visible()
    expect(letters.last.locator("summary")).to_be_focused()

    put_on_the_bus(studio, *["another"] * 136)
    expect(page.locator(".figures dd").last).to_have_text("138")
    expect(page.get_by_text("The newest 100 of 138, and 1 that you are reading")).to_be_visible()
    expect(page.get_by_text("the first")).to_be_visible()
    expect(letters.last.locator("summary")).to_be_focused()
    expect(page.get_by_text("the second")).to_have_count(0)
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Discard all shown").click()
    expect(letters).to_have_count(37)
    expect(page.get_by_text("the first")).to_have_count(0)


def test_a_crowded_out_letter_that_is_open_goes_when_it_is_discarded(page, studio, letters):
    put_on_the_bus(studio, "the first")
    letters.get_by_text("The message", exact=True).click()
    put_on_the_bus(studio, *["another"] * 101)
    expect(page.get_by_text("The newest 100 of 102, and 1")).to_be_visible()
    button(letters.last, "Discard").click()
    expect(page.get_by_text("The newest 100 of 101", exact=True)).to_be_visible()
    expect(page.get_by_text("the first")).to_have_count(0)


def test_an_old_link_is_refused_in_its_own_tab_alone(page):
    other = page.context.new_page()
    other.goto("/#token=no-longer-the-token")
    expect(other.get_by_text("from an earlier start")).to_be_visible()
    assert_fits_every_size(other)
    page.reload()
    expect(page.get_by_label("What should change?")).to_be_visible()
    button(other, "Try the link that last worked").click()
    expect(other.get_by_label("What should change?")).to_be_visible()


def test_after_a_restart_the_new_link_leads_back_to_the_run(page, studio, finished, errors):
    page.goto(f"/#/runs/{finished}/tests")
    expect(page.get_by_role("region", name="Output")).to_be_visible()
    with studio.another_token() as token:
        page.reload()
        expect(page.get_by_text("Studio needs its token")).to_be_visible()
        other = page.context.new_page()
        other.goto(f"/#token={token}")
        for tab in (other, page):
            expect(tab.get_by_role("region", name="Output")).to_be_visible()
            assert tab.url.endswith(f"/#/runs/{finished}/tests")
    assert "401" in errors.pop()


def test_a_change_that_needs_an_agent_is_said_to_before_it_runs(page, studio):
    before = studio.api.get("/runs").json()
    expect(page.get_by_text("No model or coding agent is set")).to_be_visible()
    page.get_by_label("What should change?").fill("Fix the rounding bug in shop/pricing.py")
    button(page, "Run it").click()
    expect(page.get_by_text("This change needs a model or a coding agent")).to_be_visible()
    assert len(studio.api.get("/runs").json()) == len(before)
    assert_fits_every_size(page)
    button(page, "Run it anyway").click()
    expect(page.get_by_text("neither is configured").first).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--coder-command")


def test_a_name_that_only_uncommitted_work_has_is_said_to_before_it_runs(page, studio):
    repo = studio.repos[0]
    write_files(repo, {"shop/report.py": (repo / "shop/report.py").read_text() + "\n\ndef _fresh():\n    pass\n"})
    try:
        assert studio.api.post("/obstacles", json={"intent": "Rename revenue to turnover"}).json()["uncommitted"] == []
        ask(page, "Rename _fresh to _newer")
        expect(page.get_by_text("which lacks shop/report.py::_fresh")).to_be_visible()
        assert_fits_every_size(page)
        button(page, "Include my uncommitted changes").click()
        button(page, "Run it").click()
        expect(page.get_by_role("region", name="Proof")).to_contain_text("git stash -u")
    finally:
        git(repo, "checkout", ".")
    assert "def _newer" in git(repo, "show", f"volks/{page.url.rpartition('/')[2]}:shop/report.py")


def test_a_document_is_not_blamed_for_having_no_test(page, studio):
    run_id = studio.finished_run("Write a spec for gift cards")
    page.goto(f"/#/runs/{run_id}")
    expect(page.get_by_role("region", name="Proof")).to_contain_text("nothing to test")
    assert_fits_every_size(page)
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("link", name="gift cards")).to_contain_text("Succeeded")
    assert "succeeded" in next(row for row in volks("status").stdout.splitlines() if run_id in row)
