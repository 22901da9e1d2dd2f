"""A lead plans the next release, and the release team works through code freeze."""

from playwright.sync_api import expect

from tests.browser.steps import clipboard, fill_in, sign_in


def row_of(page, title):
    return page.locator("tr[data-row]", has_text=title).first


def test_from_the_plan_to_the_freeze(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/node/plan/")
    expect(page.locator("h1")).to_have_text("Plan 1.53")
    size = int(page.locator(".figures b").first.inner_text())

    with page.expect_navigation():
        row_of(page, "Resumable image pulls").get_by_role("button", name="Accept").dblclick()
    expect(page.locator(".figures b").first).to_have_text(str(size + 1))
    fill_in(page, "Decide", row_of(page, "Warm sandbox"), priority="high", approver="kenji_moreau")
    expect(page.locator(".loads tr", has_text="kenji_moreau").locator("b")).to_have_text("1")
    expect(row_of(page, "Warm sandbox")).to_contain_text("Needs a tech lead")
    fill_in(page, "Decide", row_of(page, "Default sysctls"), decision="declined", reason="No time.")
    row_of(page, "Resumable image pulls").get_by_text("Commands").click()
    page.get_by_role("button", name="/stage stable").click()
    assert clipboard(page) == "/milestone v1.53\n/label lead-opted-in\n/stage stable"

    page.goto(f"{demo}/sig/all/keps/?person=ayla_demir&group=status")
    with page.expect_navigation():
        page.get_by_role("link", name="KEP", exact=True).first.click()
    page.keyboard.press("j")
    page.keyboard.press("c")
    first = clipboard(page)
    assert "At risk for code freeze" in first
    assert "- [x] Code merged or approved" in first
    assert "- [ ] Feature gate at the stage. VolumeShrink is beta." in first
    for key in "xjx":
        page.keyboard.press(key)
    expect(page.get_by_text("2 KEPs ticked")).to_be_visible()
    fill_in(page, "Add a note", text="Commented on the issue.")
    expect(page.locator(".message")).to_contain_text("Commented on the issue.”, and 1 more")
    expect(page.locator(".rest", has_text="Commented on the issue.")).to_have_count(2)
    page.locator(".message").get_by_role("button", name="Undo").click()
    expect(page.locator(".rest", has_text="Commented on the issue.")).to_have_count(0)

    row_of(page, "Container restart").locator("summary").click()
    page.locator(".rest summary:visible", has_text="Set the wrangler").click()
    expect(page.locator(".edit[open] [name=login]")).to_be_focused()
    page.keyboard.type("yuna_seo")
    page.keyboard.press("Enter")
    expect(row_of(page, "Container restart")).to_contain_text("wrangler yuna_seo")

    # The row is still open, and a draft stays with its own KEP.
    notes = page.locator(".rest summary:visible", has_text="Add a note")
    notes.click()
    page.locator(".edit[open] textarea").fill("Only for this one")
    page.keyboard.press("Escape")
    page.locator(".opener details:not([open]) > summary").last.click()
    notes.last.click()
    expect(page.locator(".edit[open] textarea")).to_have_value("")


def test_c_says_so_where_no_comment_is_due(demo, page):
    page.goto(f"{demo}/sig/node/keps/?release=1.51")
    page.keyboard.press("j")
    page.keyboard.press("c")
    expect(page.locator("#toast")).to_have_text("No comment is due for this row")
