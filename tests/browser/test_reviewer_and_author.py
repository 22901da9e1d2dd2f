"""Two people who come to see only their own work."""

from playwright.sync_api import expect

from tests.browser.steps import clipboard, open_tab, search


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
