"""`make screenshots`: takes the pictures in docs/ afresh, from the demo."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import find_chromium
from tests.commands.installation import Installation

IMAGES = Path(__file__).parents[2] / "docs" / "images"
PAGES = {
    "meeting": "/sig/node/",
    "my-work": "/people/lucia_ferrante/",
    "triage": "/sig/node/triage/",
    "keps": "/sig/node/keps/",
    "burndown": "/sig/node/burndown/",
}


def main():
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder)).serving("demo") as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 720}, timezone_id="UTC")
        for name, path in PAGES.items():
            page.goto(url + path)
            if page.locator("[data-chart]").count():
                page.wait_for_selector(".main-svg")
            page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
