"""The machine's own Chromium, kept off the network, and what the browser tests all do with it."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.parts import missing

DESKTOP, TABLET, PHONE = ({"width": width, "height": height} for width, height in [(1440, 900), (900, 760), (390, 844)])

# What a missing value or a code that was not put into words leaves on the page.
_LEAKS = re.compile(r"undefined|\bNaN\b|\[object |ERR-\d|LOW_CONFIDENCE|not indexed")
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Whatever sticks out of the window, or is cut off by its card, unless it is in a part made to scroll or shorten.
_OVERFLOW = """() => {
  const root = document.documentElement;
  const right = (element) => element?.getBoundingClientRect().right ?? root.clientWidth;
  const culprits = [...document.querySelectorAll("body *:not(.scroll *)")]
    .filter((each) => each.checkVisibility() && right(each) > right(each.parentElement.closest(".card, .claims")) + 1)
    .map((each) => each.outerHTML.slice(0, 80));
  return root.scrollWidth > root.clientWidth ? ["document", ...culprits] : culprits;
}"""
# Whether the middle of an element is on top, and not under another or out of the window.
_UNCOVERED = """(element) => {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + Math.min(height, 40) / 2));
}"""


@contextmanager
def chromium():
    expect.set_options(timeout=120_000)
    program = next(filter(None, map(shutil.which, _NAMES)), None) or missing("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


def overflow(page):
    return page.evaluate(_OVERFLOW)


def is_uncovered(element):
    return element.evaluate(_UNCOVERED)


def assert_fits_every_size(page, must_show=None):
    expect(page.locator("main")).not_to_contain_text(_LEAKS)
    before = page.viewport_size
    for size in (PHONE, TABLET, DESKTOP):
        page.set_viewport_size(size)
        assert overflow(page) == [], f"at {size}"
        if must_show:
            expect(must_show).to_be_in_viewport()
    page.set_viewport_size(before)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def ask(page, intent, repository=None):
    if repository:
        page.get_by_label("Repository").select_option(repository)
    page.get_by_label("What should change?").fill(intent)
    page.keyboard.press("Control+Enter")


def see_impact(page, intent, repository=None):
    ask(page, intent, repository)
    expect(page.locator(".graph").first).to_be_visible()


def wide_repository(users=500):
    """`core.clock.now` is used by `users` files in twenty packages, over three hops."""
    files = {"core/__init__.py": "", "core/clock.py": "def now():\n    return 0\n"}
    for number in range(users):
        group, hop = divmod(number, 5)
        package = f"apps/app{group % 20:02}"
        module, name = f"{package.replace('/', '.')}.part{group * 5 + hop - 1}", f"use{number - 1}"
        module, name = ("core.clock", "now") if hop < 3 else (module, name)
        files[f"{package}/__init__.py"] = files["apps/__init__.py"] = ""
        files[f"{package}/part{number}.py"] = (
            f"from {module} import {name}\n\n\ndef use{number}():\n    return {name}()\n"
        )
    return files
