"""Chromium against a real `sigtrack up`. Any error in its console fails the test."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import find_chromium
from tests.commands.installation import Installation

expect.set_options(timeout=60_000)


# Not for the session: while Playwright's event loop runs, Django refuses database access.
@pytest.fixture(scope="module")
def browser():
    path = find_chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    context = browser.new_context(
        viewport={"width": 1280, "height": 720}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: is_fault(line) and faults.append(line.text))
    page.on("request", lambda sent: is_foreign(sent.url) and faults.append(sent.url))
    yield page
    context.close()
    assert faults == []


def is_fault(line):
    if "status of 400" in line.text and "/entries/" in line.location["url"]:  # a form's refusal
        return False
    # A test's server can stop while its page still asks how the sync is going.
    return line.type == "error" and "net::ERR_" not in line.text


def is_foreign(url):
    return not url.startswith(("http://127.0.0.1:", "data:", "blob:"))


@pytest.fixture
def sigtrack(tmp_path):
    return Installation(tmp_path / "data")


@pytest.fixture(scope="session")
def demo_installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("demo"), SIGTRACK_DEMO=1)


@pytest.fixture(scope="session")
def demo(demo_installation):
    with demo_installation.serving("demo") as url:
        yield url
