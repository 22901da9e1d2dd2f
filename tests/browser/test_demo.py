"""What lists and charts do, on the demo."""

import re

from playwright.sync_api import expect


def test_a_weekly_figure_opens_its_list(demo, page):
    page.goto(f"{demo}/sig/node/triage/")
    figure = page.get_by_role("link", name=re.compile("open pull requests"))
    count = int(figure.locator("b").inner_text())
    figure.click()
    expect(page.locator("[data-row]")).to_have_count(count)


def test_a_point_of_the_chart_opens_that_days_lists(demo, page):
    page.goto(f"{demo}/sig/node/burndown/?release=1.51")
    plot = page.locator(".nsewdrag").first
    plot.hover(position={"x": 400, "y": 100})
    expect(page.locator(".hoverlayer")).to_contain_text("Remaining")
    hovered = page.locator(".hoverlayer").text_content()
    shown = dict(re.findall(r"(In scope|Remaining) : (\d+)", hovered))
    for name, height in (("In scope", 1), ("Remaining", plot.bounding_box()["height"] - 2)):
        page.goto(f"{demo}/sig/node/burndown/?release=1.51")
        plot.click(position={"x": 400, "y": height}, delay=200)
        page.wait_for_url(re.compile("as_of="))
        expect(page.locator(".banner.warn")).to_contain_text("As of")
        expect(page.locator("[data-row]")).to_have_count(int(shown[name]))


def test_the_keyboard_walks_the_rows_and_a_command_is_copied(demo, page):
    page.goto(f"{demo}/sig/node/triage/")
    page.locator("[data-copy].command").first.click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("/")
    page.reload()
    title = page.locator("[data-row] [data-open]").nth(1).inner_text()
    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_contain_text(title)
    page.wait_for_load_state()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_the_search_box_is_worked_by_keyboard_alone(demo, page):
    page.goto(f"{demo}/status/")
    page.keyboard.press("s")
    page.keyboard.type("restart budgets")
    expect(page.locator(".found a").first).to_contain_text("KEP-8392")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Container restart budgets")
