"""A triager clears a queue."""

from playwright.sync_api import expect

from tests.browser.steps import clipboard, fill_in, open_tab, sign_in


def test_from_a_share_of_the_lane_to_an_empty_one(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    open_tab(page, "Triage")
    page.locator("#pr-triage h3 a").click()
    page.get_by_role("button", name="Split").click()
    page.get_by_role("link", name="Share 1").click()
    share, rows = page.url, page.locator("[data-row]")
    rows.first.locator(".command").first.click()
    assert clipboard(page).startswith("/")

    count = rows.count()
    rows.first.locator(".ref a").click()
    fill_in(page, "Move", lane="waiting_on_author")
    page.goto(share)
    for left in range(count - 1, 0, -1):
        expect(rows).to_have_count(left)
        rows.first.get_by_role("button", name="Snooze a week").click()
    expect(rows).to_have_count(0)
    assert page.url == share


def test_an_unassigned_pull_request_comes_with_a_reviewer_to_try(demo, page):
    page.goto(demo)
    open_tab(page, "Reviews")
    page.get_by_role("link", name="Hand out the pull requests with no assignee").click()
    row = page.locator("[data-row]", has_text="Try ").first
    expect(row).to_contain_text("open review")
    row.locator(".command").click()
    assert f"Try {clipboard(page).rpartition('/assign @')[2]}" in row.inner_text()


def test_an_edit_keeps_the_place_and_can_be_taken_back(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/node/triage/?list=pr-waiting_on_reviewer")
    rows = page.locator("[data-row]")
    count = rows.count()
    rows.last.get_by_role("button", name="Snooze a week").click()
    expect(rows).to_have_count(count - 1)
    expect(rows.last).to_be_in_viewport()
    page.locator(".message").get_by_role("button", name="Undo").click()
    expect(rows).to_have_count(count)
