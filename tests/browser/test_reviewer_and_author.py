"""Two people who come to see only their own work."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from sigtrack import clock
from tests.browser.steps import clipboard, open_tab, search
from tests.invented import AUTHOR, comment, pull, review, write_archive


def test_an_api_reviewer_finds_their_work(demo, page):
    page.goto(demo)
    open_tab(page, "Reviews")
    page.locator(".heading").get_by_role("link", name="API review").click()
    page.locator("#queues").get_by_role("link", name="greta_halloran").click()
    row = page.locator("#api [data-row]").first
    expect(row).to_contain_text("In review")
    row.locator(".command").click()
    assert clipboard(page) == "/approve"


def test_an_author_learns_what_blocks_their_kep_and_what_to_type(demo, page):
    page.goto(demo)
    search(page, "@cyrus_mehta")
    page.locator("#keps").get_by_role("link", name="Container restart budgets").click()
    expect(page.locator(".verdict")).to_contain_text("to ask for API review of #47523")
    page.locator(".verdict .command").click()
    assert clipboard(page) == "/label api-review"


@pytest.mark.parametrize("width", [1280, 390])
def test_a_request_goes_from_the_ask_to_the_answer(sigtrack, page, tmp_path, width):
    def load(*records):
        sigtrack.run("load", write_archive(tmp_path / "items.jsonl", records))

    now = clock.now()
    hours = [now - timedelta(hours=n) for n in (9, 6, 3)]
    older = pull(1, hours[0], comment(hours[0], "olga_other", "/cc @rae_reviewer"))
    asked = comment(hours[1], AUTHOR, "@rae_reviewer could you have a look?")
    load(older)
    page.set_viewport_size({"width": width, "height": 720})
    with sigtrack.serving("up", "--no-sync") as url:
        page.goto(url)
        page.locator("#my-work summary").click()
        page.get_by_label("Your GitHub login").fill("@rae_reviewer")
        page.keyboard.press("Enter")
        rows = page.locator("#to-review [data-row]")
        expect(rows).to_have_count(1)

        load(pull(2, hours[0], asked, labels=["sig/node", "size/S"]))
        page.goto(url)
        page.get_by_role("link", name="My work").click()
        expect(rows.first).to_contain_text(f"{AUTHOR} asked by name")
        expect(page.locator("[data-came]:visible")).to_have_count(1)
        expect(rows.first.get_by_text("New")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        load(pull(2, hours[0], asked, review(hours[2], "rae_reviewer")))
        page.reload()
        expect(rows).to_have_count(1)
        page.goto(f"{url}/people/{AUTHOR}/")
        expect(page.locator("#to-answer")).to_contain_text("Review by rae_reviewer not answered")
        expect(page.get_by_role("link", name="My work")).to_have_attribute(
            "href", "/people/rae_reviewer/"
        )


def test_a_chair_copies_ten_lines_and_a_slack_message(demo, page):
    page.goto(demo)
    page.get_by_role("button", name="Copy summary").click()
    lines = clipboard(page).splitlines()
    assert (len(lines), lines[-1]) == (10, f"{demo}/sig/node/")
    assert "invented" in lines[0]
    page.goto(f"{demo}/sig/node/slack/")
    page.get_by_role("button", name="Copy", exact=True).click()
    assert "weekly digest" in clipboard(page).splitlines()[0]
