"""What holds for every page, on a laptop and a phone, in light and dark."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sigtrack.domain.keps.checklist.readiness import Status
from tests.servers import unavailable

SUBPROJECT = "repo=example-sigs/thermal-agent"
PAGES = [
    "/sig/node/",
    "/sig/node/?present=1",
    "/sig/node/?present=1&slide=topic-demo-api",
    "/sig/node/?present=1&slide=keps",
    "/sig/node/?meeting=weekly-ci-triage-meeting",
    "/sig/node/notes/",
    "/sig/node/slack/",
    "/sig/node/triage/",
    "/sig/node/triage/?list=open&split=3",
    "/sig/node/queues/",
    "/sig/node/keps/",
    "/sig/all/keps/",
    "/sig/node/plan/",
    "/sig/all/prr/",
    "/sig/node/gates/",
    "/sig/node/ci/",
    "/sig/node/annual/",
    "/sig/node/api-review/",
    "/sig/node/reviewers/",
    "/sig/node/burndown/",
    "/sig/node/retro/?release=1.51",
    "/sig/node/trends/",
    *(f"/sig/node/{path}?{SUBPROJECT}" for path in ("", "queues/", "keps/", "burndown/")),
    f"/keps/7723/?{SUBPROJECT}",
    f"/sig/node/retro/?{SUBPROJECT}&release=0.5",
    f"/sig/node/trends/?{SUBPROJECT}",
    "/keps/8392/",
    "/items/example/orbit/47523/",
    "/people/greta_halloran/",
    "/sigs/",
    "/search/?q=pod",
    "/help/",
    "/status/",
]
PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}


@pytest.mark.parametrize("path", PAGES)
def test_it_fits_and_says_that_it_is_invented(demo, page, path):
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        assert page.goto(demo + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    expect(page.locator(".banner").first).to_contain_text("invented")
    assert page.locator("a[href^='https://']").count() == 0
    charts = page.locator("figure:has([data-chart])")
    assert charts.count() == charts.filter(has=page.locator("table")).count()


@pytest.mark.parametrize("path", [*PAGES, "/sign-in/"])
def test_axe_finds_nothing(demo, page, path):
    axe = os.environ.get("AXE_CORE") or unavailable("AXE_CORE does not name axe.min.js")
    for size, scheme in ((LAPTOP, "light"), (PHONE, "dark")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.goto(demo + path)
        page.evaluate(Path(axe).read_text())
        result = page.evaluate("axe.run()")
        assert result["passes"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in result["violations"]] == []


@pytest.mark.parametrize("query", ["", "&meeting=weekly-ci-triage-meeting"])
def test_the_arrow_keys_go_through_slides_that_each_fit_the_screen(demo, page, query):
    page.goto(f"{demo}/sig/node/?present=1{query}")
    titles = page.locator(".contents li").count()
    hidden = "slide => slide.scrollHeight - slide.clientHeight"
    for _ in range(titles):
        with page.expect_navigation():
            page.keyboard.press("ArrowRight")
        assert page.evaluate("document.documentElement.scrollHeight") <= LAPTOP["height"]
        assert page.locator(".slide").evaluate(hidden) <= 0
    expect(page.locator(".slides")).to_contain_text(f"{titles} of {titles}")


UNSORTED = """async () => {
  const load = async (url) =>
    new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const cells = (th) => [...th.closest("table").querySelectorAll(":scope > tbody > tr")]
    .filter((row) => row.cells.length > 1)
    .map((row) => row.cells[th.cellIndex]?.textContent.replace(/\\s+/g, " ").trim())
    .filter((text) => !text?.startsWith("Perhaps"));  // a guess sorts as a blank cell
  const sorted = (page, name) => [...page.querySelectorAll("th[aria-sort$=ending]")]
    .filter((th) => th.textContent === name);
  const links = new Map([...document.querySelectorAll("th[aria-sort] a")]
    .map((link) => [link.search, link.textContent]));
  const unsorted = [];
  for (const [query, name] of links) {
    const up = sorted(await load(query), name);
    const down = sorted(await load(up[0].firstChild.search), name);
    const varies = up.some((th) => new Set(cells(th)).size > 2);
    if (varies && String(up.map(cells)) === String(down.map(cells))) unsorted.push(name);
  }
  return unsorted;
}"""


@pytest.mark.parametrize("path", PAGES)
def test_a_second_click_on_a_heading_turns_its_column_round(demo, page, path):
    page.goto(demo + path)
    assert page.evaluate(UNSORTED) == []


def test_a_list_sorts_by_its_heading_and_the_address_keeps_the_order(demo, page):
    def numbers():
        return [
            int(text.strip())
            for text in page.locator("#candidates [data-row] > td:first-child").all_inner_texts()
        ]

    page.goto(f"{demo}/sig/node/plan/")
    by_urgency = numbers()
    assert by_urgency != sorted(by_urgency)
    for order in ("ascending", "descending"):
        page.locator("th").get_by_role("link", name="KEP", exact=True).click()
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("KEP")
        page.reload()
        assert numbers() == sorted(by_urgency, reverse=order == "descending")


def test_a_triage_row_is_two_lines_until_it_is_opened(demo, page):
    page.set_viewport_size(LAPTOP)
    page.goto(f"{demo}/sig/node/triage/?list=open")
    heights = "all => all.map((x) => x.offsetHeight / parseFloat(getComputedStyle(x).lineHeight))"
    assert max(page.locator(".items .two-lines").evaluate_all(heights)) < 2.5
    row = page.locator("[data-row]").filter(has_text="no assignee can approve").first
    row.get_by_text("More", exact=True).click()
    assert row.locator(".two-lines").evaluate_all(heights)[0] > 2.5
    expect(page.locator(".rest:visible")).to_contain_text("Labels: ")


def test_every_status_fits_the_boards_column_on_one_line(demo, page):
    page.set_viewport_size(LAPTOP)
    page.goto(f"{demo}/sig/node/keps/")
    badge = page.locator(".board [data-row] .badge").first
    # The demo has no unknown KEP, though with no token every real one is.
    height = "(badge, text) => { badge.textContent = text; return badge.offsetHeight; }"
    heights = {status.label: badge.evaluate(height, status.label) for status in Status}
    assert heights == dict.fromkeys(heights, badge.evaluate(height, "x"))
