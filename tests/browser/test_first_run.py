"""What a chair sees after `make run`."""

import re
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.fakehub import FakeHub
from tests.invented import at
from tests.servers import PostgreSQL, Redis, free_port
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import TODAY, TOKEN, pulls

BUNDLES = {"ENHANCEMENTS": "enhancements", "RELEASE": "sig-release", "COMMUNITY": "community"}


def test_the_page_shows_progress_and_then_fills_itself(sigtrack, page):
    may_answer = threading.Event()
    with FakeHub(pulls(3), now=TODAY) as hub:
        hub.before_request = may_answer.wait
        sigtrack.variables |= {"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": TOKEN}
        with sigtrack.serving() as url:
            try:
                page.goto(f"{url}/sig/node/triage/")
                expect(page.get_by_text("Fetching pull requests and issues")).to_be_visible()
            finally:
                may_answer.set()
            expect(page.get_by_text("Invented change 3")).to_be_visible()


def test_with_github_unreachable_it_says_what_failed_and_offers_the_demo(sigtrack, page):
    nowhere = f"127.0.0.1:{free_port()}"
    sigtrack.variables |= {"GITHUB_API_URL": f"http://{nowhere}", "GITHUB_TOKEN": TOKEN}
    with sigtrack.serving() as url:
        page.goto(f"{url}/sig/node/triage/")
        expect(page.locator("#no-data")).to_contain_text(f"Cannot reach {nowhere}")
        expect(page.locator("#no-data")).to_contain_text("make demo")


@needs_real_data
def test_with_no_token_the_real_keps_show_and_triage_says_how_to_add_one(sigtrack, page):
    for name, bundle in BUNDLES.items():
        sigtrack.variables[f"SIGTRACK_{name}_GIT"] = DATA / "git" / f"{bundle}.bundle"
    with sigtrack.serving() as url:
        page.goto(f"{url}/sig/node/keps/")
        expect(page.get_by_role("heading", name="KEPs 1.35")).to_be_visible()
        page.goto(f"{url}/sig/node/retro/?release=1.22")
        expect(page.locator("#exceptions tbody").first.locator("tr")).to_have_count(7)
        page.get_by_role("link", name="Triage").click()
        expect(page.locator("#no-data")).to_contain_text("GITHUB_TOKEN")


@needs_real_data
@pytest.mark.parametrize("poller", ["up", "celery"])
def test_real_items_polled_from_the_stand_in_show(sigtrack, page, poller):
    with ExitStack() as stack:
        archive = DATA / "github" / "kubernetes-items.jsonl.gz"
        hub = stack.enter_context(FakeHub.from_archives([archive], at("2026-06-16")))
        sigtrack.variables |= {"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": TOKEN}
        if poller == "celery":
            sigtrack.variables["DATABASE_URL"] = stack.enter_context(PostgreSQL()).url
            sigtrack.variables["REDIS_URL"] = stack.enter_context(Redis()).url
        url = stack.enter_context(sigtrack.serving())
        if poller == "celery":
            stack.enter_context(sigtrack.running("worker", "--beat"))
        page.goto(f"{url}/status/")
        expect(page.locator("#sources")).to_contain_text(re.compile(r"node: whole history"))
        page.goto(f"{url}/sig/node/triage/?as_of=2026-06-15")
        assert sum(map(int, page.locator(".group .chips b").all_inner_texts())) == 30
