"""A lead runs the retro."""

from playwright.sync_api import expect

from tests.browser.steps import clipboard, fill_in, open_tab, sign_in


def test_from_the_findings_to_an_action_that_the_next_retro_recalls(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    open_tab(page, "Retro")
    page.get_by_role("link", name="The retro of 1.51").click()
    fill_in(page, "Add a note", text="Reviews came early.")
    fill_in(page, "Add an action item", text="Book API reviews.", owner="mira_okafor")
    page.get_by_role("button", name="Copy report").click()
    assert "Reviews came early" in clipboard(page)

    page.goto(f"{demo}/sig/node/retro/")
    action = page.locator("#actions li", has_text="Book API reviews.")
    action.get_by_role("button", name="Mark as done").click()
    expect(action).to_contain_text("Done")
