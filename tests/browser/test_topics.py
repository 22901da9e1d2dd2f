"""A meeting, from a proposed topic to an action item that returns the next week."""

import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.steps import clipboard, covered, fill_in, sign_in


def copy(page):
    page.get_by_role("button", name="Copy report").click()
    return clipboard(page)


def part(markdown, heading):
    return re.search(rf"^#+ {heading}.*?(?=^#|\Z)", markdown, re.MULTILINE | re.DOTALL)[0].strip()


def test_from_a_topic_to_an_action_item_that_returns(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/storage/")
    topics = page.locator(".topics > li")
    fill_in(page, "Add a topic", text="Retire the old driver")
    fill_in(page, "Add a topic", text="Who takes this one", link="example/orbit#47523")
    with page.expect_navigation():
        topics.last.get_by_role("button", name="Up").dblclick()
    expect(topics).to_have_text([re.compile("Who takes this one"), re.compile("old driver")])
    expect(topics.first.locator(".about .badge")).to_be_visible()

    page.get_by_role("link", name="Present", exact=True).click()
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press("ArrowRight")
    fill_in(page, "Note a decision", text="It waits for the API review")
    fill_in(page, "Add an action item", text="Ask for the review", owner="cyrus_mehta")
    expect(page.locator(".one-topic")).to_contain_text("Action for cyrus_mehta")
    assert covered(page) == []
    fill_in(page, "Edit", page.locator(".one-topic > .controls"), text="Who takes this one?")
    expect(page.locator(".one-topic .title")).to_contain_text("Who takes this one? edited")
    page.get_by_role("link", name="Stop presenting").click()
    copied = copy(page)
    assert "Decided: It waits for the API review" in part(copied, "Topics")

    day = page.request.get(f"{demo}/api/v1/sigs/storage/meeting").json()["day"]
    page.goto(f"{demo}/sig/storage/notes/?day={day}")
    expect(page.locator("#topics")).to_contain_text("It waits for the API review")
    notes = copy(page)
    for heading in ("Topics", "Action items"):
        assert part(notes, heading) == part(copied, heading)

    page.goto(f"{demo}/sig/storage/?as_of={date.fromisoformat(day) + timedelta(weeks=1)}")
    expect(topics).to_have_text([re.compile(r"old driver.*carried over", re.DOTALL)])
    expect(page.locator("#actions")).to_contain_text("Ask for the review")

    page.goto(f"{demo}/people/cyrus_mehta/")
    with page.expect_navigation():
        page.locator("tr", has_text="Ask for the review").get_by_role(
            "button", name="Done"
        ).dblclick()
    expect(page.locator("[data-row]", has_text="Ask for the review")).to_have_count(0)


def test_a_form_takes_the_typing_and_a_draft_is_not_lost_unasked(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/node/")
    page.locator("summary", has_text="Add a topic").click()
    box = page.locator(".edit[open] textarea")
    expect(box).to_be_focused()
    page.keyboard.type("Discuss swap")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.evaluate("location.reload()")
    expect(box).to_have_value("Discuss swap")


def test_a_save_leaves_the_page_where_it_was_and_covers_nothing(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/network/")
    fill_in(page, "Add a topic", text="\n".join(f"- Point {n}" for n in range(16)))
    row = page.locator(".topics > li", has_text="Point 9")
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    top = row.bounding_box()["y"]
    fill_in(page, "Edit", row, presenter="mira_okafor")
    expect(page.locator(".message")).to_be_in_viewport(ratio=1)
    assert (row.bounding_box()["y"], covered(page)) == (pytest.approx(top, abs=16), [])


def test_a_long_topic_scrolls_and_its_decision_is_in_the_summary(demo, demo_installation, page):
    sign_in(page, demo, demo_installation)
    page.goto(f"{demo}/sig/network/")
    fill_in(page, "Add a topic", text="A long one\n" + "and a line more\n" * 40)
    topic = page.locator(".topics > li", has_text="A long one")
    fill_in(page, "Note a decision", topic, text="It is too long")
    page.get_by_role("button", name="Copy summary").click()
    assert "It is too long" in clipboard(page)

    page.get_by_role("link", name="Present", exact=True).click()
    page.get_by_role("link", name="A long one").click()
    page.wait_for_load_state()
    tops = []
    for key in ("ArrowDown", "PageDown", "ArrowUp"):
        page.keyboard.press(key)
        tops.append(page.locator(".slide").evaluate("slide => slide.scrollTop"))
    assert 0 < tops[0] < tops[1] > tops[2]
