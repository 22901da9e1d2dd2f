import pytest
from playwright.sync_api import expect

READ_CLIPBOARD = """async (type) => {
  const [item] = await navigator.clipboard.read();
  return (await item.getType(type)).text();
}"""


@pytest.mark.parametrize("script", ["", "delete window.ClipboardItem"], ids=["API", "no API"])
def test_one_click_copies_markdown_and_html(demo, page, script):
    page.goto(f"{demo}/sig/node/triage/")
    page.evaluate("navigator.clipboard.writeText('')")
    page.evaluate(script or "null")
    page.locator(".export").get_by_role("button", name="Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate(READ_CLIPBOARD, "text/plain").startswith("# SIG Node triage")
    assert "<table>" in page.evaluate(READ_CLIPBOARD, "text/html")


def test_the_api_docs_work_offline(demo, page):
    page.goto(f"{demo}/api/v1/docs")
    page.get_by_text("The schedule report").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("sig", exact=True).fill("node")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("code_freeze")
