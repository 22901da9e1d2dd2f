"""A chair prepares the meeting."""

import re

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.browser.steps import clipboard, sign_in

CELLS = ("created", "updated", "closed", "merged")


def test_the_page_the_notes_the_workbook_and_slack_have_the_same_numbers(
    demo, demo_installation, page, tmp_path
):
    page.goto(demo)
    total = int(
        page.get_by_role("link", name="open pull requests", exact=False)
        .first.locator("b")
        .inner_text()
    )
    week = page.locator(".week")
    counts = {c: int(week.locator("span", has_text=c).locator("b").inner_text()) for c in CELLS}
    assert total > 0
    assert counts["updated"] > 0

    page.get_by_role("button", name="Copy report").click()
    notes = clipboard(page)
    slack = demo_installation.run("notify", "digest", "--sig", "node", "--dry-run").stdout
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.locator("a[href*='format=xlsx']").click()
    download.value.save_as(tmp_path / "meeting.xlsx")
    sheets = load_workbook(tmp_path / "meeting.xlsx")
    rows = [row for sheet in sheets for row in sheet.iter_rows(values_only=True)]
    workbook = "\n".join(" ".join(str(cell) for cell in row if cell is not None) for row in rows)

    for text in (notes, slack, workbook):
        plain = re.sub(r"\]\([^)]*\)|<[^|>]*\||[\[*>]", "", text).lower()
        assert re.search(rf"(?:pull requests|open)\W+{total}\b", plain)
        for cell, count in counts.items():
            assert re.search(rf"{cell}\W+{count}\b|\b{count} {cell}", plain)


def test_presenting_stepping_back_and_cancelling(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/network/")  # no other test notes a decision there
    this_week = page.get_by_role("heading", level=1).inner_text()
    page.get_by_role("link", name="Present", exact=True).click()
    expect(page.locator(".top")).to_be_hidden()
    page.get_by_role("link", name="Stop presenting").click()

    page.get_by_role("link", name="The meeting before").click()
    expect(page.get_by_role("heading", level=1)).not_to_have_text(this_week)
    page.get_by_role("link", name="Back to now").click()
    page.get_by_role("button", name="Cancel this meeting").click()
    expect(page.get_by_role("heading", level=1)).not_to_have_text(this_week)
    page.locator(".foot").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(this_week)
