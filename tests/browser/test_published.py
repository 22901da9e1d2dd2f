"""The demo, published below a path and served as plain files."""

import os
import re
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sigtrack import clock
from tests.browser.test_every_page import LAPTOP, PHONE
from tests.publishing.files import faults_in, serving
from tests.servers import unavailable

PAGES = [
    *(
        f"sig/node/{x}"
        for x in ("", "triage/", "triage/list/created/", "keps/", "burndown/", "ci/")
    ),
    "sig/node/retro/release/1.51/",
    "sig/node/trends/",
    "sig/node/present/1/slide/keps/",
    "sig/node/retro/repo/example-sigs/thermal-agent/release/0.5/",
    "keps/8392/",
    "items/example/orbit/47523/",
    "people/greta_halloran/",
    "sigs/",
    "status/",
    "404.html",
]


@pytest.fixture(scope="module")
def published(demo_installation, tmp_path_factory):
    top = tmp_path_factory.mktemp("www")
    with serving(top) as host:
        folder, url = top / "a" / "path", f"{host}/a/path/"
        result = demo_installation.run("publish", folder, "--url", url)
        assert result.returncode == 0, result.stderr
        yield folder, url


@pytest.fixture
def url(published):
    return published[1]


@pytest.mark.slow
def test_a_crawler_finds_no_dead_or_misleading_link(published):
    assert list(faults_in(*published)) == []
    assert list(misleading_links(published[0])) == []


def misleading_links(folder):
    """Yield each figure of another date or release that opens today's list."""
    for file in [*folder.glob("sig/*/as_of/*/index.html"), folder / "sig/node/trends/index.html"]:
        main = file.read_text().partition("<main")[2]
        if "as_of" in file.parts:
            figures = main.partition('class="figures"')[2].partition("</div>")[0]
            yield from re.findall(r'href="([^"#]+)"', figures)
        else:
            opened = re.findall(r'href="([^"]+/list/opened/)"', main)
            yield from () if len(set(opened)) == 3 else opened


def test_search_and_my_work_find_their_pages(page, url):
    page.goto(url)
    page.wait_for_url(f"{url}sig/node/")
    for typed, path in (("#47523", "items/example/orbit/47523/"), ("KEP-8392", "keps/8392/")):
        page.locator("#search").fill(typed)
        expect(page.locator(".found a").first).to_have_attribute("href", url + path)
        page.keyboard.press("Enter")
        page.wait_for_url(url + path)
    page.locator("#search").fill("<b>zzz")
    expect(page.locator(".found")).to_contain_text("Nothing found")
    page.locator("#my-work summary").click()
    page.get_by_label("Your GitHub login").fill("@Greta_Halloran")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{url}people/greta_halloran/")


def test_a_list_that_is_cut_short_is_sorted_and_filtered_whole(page, url):
    def numbers(section):
        cells = section.locator("[data-row]:visible > .ref").all_inner_texts()
        return [int(text.rpartition("#")[2]) for text in cells]

    page.goto(f"{url}sig/node/triage/")
    lane = page.locator("#" + page.locator("section:has(> a.more)").first.get_attribute("id"))
    total = int(lane.locator(".count").inner_text())
    for order in ("ascending", "descending"):
        lane.get_by_role("button", name="Item", exact=True).click()
        expect(lane.locator(f"th[aria-sort={order}]")).to_have_text("Item")
        assert len(numbers(lane)) == total
    by_number = numbers(lane)
    assert by_number != sorted(by_number)
    page.reload()
    expect(lane.locator("th[aria-sort=descending]")).to_have_text("Item")
    assert numbers(lane) == by_number

    page.goto(f"{url}sig/node/triage/")
    page.get_by_role("searchbox", name="Filter").fill(f"#{by_number[0]}")
    expect(page.locator("#filtered")).to_contain_text("1 row has")
    assert numbers(lane) == by_number[:1]
    assert page.request.get(lane.locator("a[data-open]:visible").evaluate("a => a.href")).ok


def test_present_the_charts_and_copying_work(page, url):
    page.goto(f"{url}sig/node/")
    page.get_by_role("button", name="Copy summary").click()
    assert f"{url}sig/node/" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("link", name="Present").click()
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press("ArrowRight")
    expect(page.locator(".slides")).to_contain_text("1 of ")
    page.goto(f"{url}sig/node/burndown/")
    expect(page.locator(".main-svg").first).to_be_visible()
    page.get_by_role("button", name="Copy report").click()
    expect(page.locator("#toast")).to_have_text("Copied")


@pytest.mark.parametrize("path", PAGES)
def test_it_fits_and_axe_finds_nothing(page, url, path):
    axe = os.environ.get("AXE_CORE") or unavailable("AXE_CORE does not name axe.min.js")
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert page.goto(url + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        page.evaluate(Path(axe).read_text())
        found = page.evaluate("axe.run()")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def test_it_warns_once_it_is_a_day_old(page, url):
    page.goto(f"{url}sig/node/")
    expect(page.locator("#made")).to_be_hidden()
    page.clock.set_fixed_time(clock.now() + timedelta(hours=25))
    page.reload()
    expect(page.locator("#made")).to_contain_text("over a day old")
    expect(page.locator("#made")).to_be_visible()
