"""A wrangler's afternoon before code freeze."""

from playwright.sync_api import expect

from tests.browser.steps import clipboard, fill_in, sign_in


def test_from_sign_in_to_a_pasted_report(demo, demo_installation, page):
    page.goto(f"{demo}/keps/7912/")
    expect(page.get_by_text("Add a note")).to_have_count(0)
    sign_in(page, demo, demo_installation)

    page.goto(f"{demo}/sig/node/keps/")
    page.get_by_label("Person").fill("noor_haddad")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Ordered pod shutdown groups").click()
    fill_in(page, "Add a note", text="Asked in <#sig-node> today.")
    fill_in(page, "Override the status", status="at_risk", reason="The approver is away.")
    page.get_by_text("Draft an exception request").click()
    expect(page.locator("#exception-request")).to_contain_text("lacks approved")

    page.get_by_role("link", name="KEPs", exact=True).click()
    page.get_by_role("button", name="Copy status lines").click()
    assert (
        "🔴 KEP-7912 Ordered pod shutdown groups (beta): At risk. The approver is away. "
        "Set by (local), as an override. "
        "Note: Asked in <#sig-node> today.\n"
    ) in clipboard(page)
    page.get_by_role("button", name="Copy the weekly metrics").click()
    assert (
        f"at risk {page.locator('.chips a', has_text='At risk').locator('b').inner_text()}"
        in clipboard(page)
    )
