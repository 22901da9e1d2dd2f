"""What a published site holds, and what it must not."""

import json
import zipfile
from unittest.mock import patch

import feedparser
import pytest
from django.core.management import call_command

from sigtrack import clock
from sigtrack.domain.entries import Topic
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.notify.schedule import queue_messages
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.models import Source
from tests.fakeslack import SECRET
from tests.feature import code_pull, kep_files, tracking_issue
from tests.invented import AUTHOR, CODE, ENHANCEMENTS, WEBSITE, at, comment, event, issue, pull
from tests.project import enter, export, polled, sync_git
from tests.publishing.files import faults_in

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

URL, NOW = "https://example.org/below/a-path/", at("2021-06-29T16:50")
HIDDEN, HOSTILE = "example/unannounced", '</title><a href="">x</a> & ../../'


@pytest.fixture(scope="module")
def site(module_project):
    project = module_project
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    asked = comment("2021-06-20", AUTHOR, "/cc @rae_reviewer")
    project.load(
        tracking_issue(),
        code_pull(1),
        pull(2, "2021-06-10", asked, comment("2021-06-11", "Rae_Reviewer"), title=HOSTILE),
        pull(3, "2021-06-24", event("2021-06-25", "merged")),
        *(issue(number, "2021-06-10") for number in range(1000, 1130)),
        pull(4, "2021-06-10", repo="example/.github"),
        pull(5, "2021-06-10", repo=HIDDEN, title="Unannounced work", author="sam_secret"),
    )
    for repo in (CODE, ENHANCEMENTS, WEBSITE):
        polled("2021-01-01", NOW, "all", repo)
    Source.objects.update(state="current", last_success_at=NOW)
    Source.objects.create(kind="github", name=HIDDEN, due_at=NOW, state="failed", failures=1)
    enter("2021-06-28", Topic(sig="node", day="2021-06-29", text="Warm pools"))
    project._configure(slack_webhook=f"http://127.0.0.1:1/services/{SECRET}/a", github_token=SECRET)
    with patch.object(clock, "now", lambda: NOW):
        store_due_reports(NOW)
        set_private(HIDDEN, is_private=True)
        queue_messages(NOW)
        call_command("publish", project.folder / "site", url=URL.rstrip("/"))
    return project.folder / "site"


def test_no_link_is_dead_and_nothing_needs_a_server(site):
    assert list(faults_in(site, URL)) == []


@pytest.mark.parametrize(
    "path",
    [
        "sig/node/triage/index.html",
        "sig/node/keps/status/at_risk/index.html",
        "sig/node/as_of/2021-06-22T170000Z/index.html",
        "sig/node/notes/day/2021-06-22/index.html",
        "sig/node/present/1/slide/keps/index.html",
        "sig/node/deadlines.ics",
        "api/v1/sigs/node/weekly.xlsx",
        "keps/100/index.html",
        f"items/{CODE}/2/index.html",
        "items/example/~2Egithub/4/index.html",
        "404.html",
    ],
)
def test_a_page_has_a_path_of_its_own(site, path):
    assert (site / path).stat().st_size


@pytest.mark.parametrize("name", ["meeting", "triage", "queues", "keps", "burndown", "weekly"])
def test_an_export_is_the_servers(site, name):
    with patch.object(clock, "now", lambda: NOW):
        assert json.loads((site / f"api/v1/sigs/node/{name}.json").read_text()) == export(name)


def test_a_list_is_whole_and_a_closed_item_is_read_on_github(site):
    lists = site / "sig/node/triage/list"
    assert (lists / "issue-triage/index.html").read_text().count("<tr data-row>") == 130
    assert f'href="https://github.com/{CODE}/issues/3"' in (lists / "merged/index.html").read_text()
    assert not (site / f"items/{CODE}/3").exists()


def test_a_person_has_one_page_and_one_feed_however_they_are_spelt(site):
    assert [x.name for x in (site / "people").glob("[rR]ae*")] == ["Rae_Reviewer"]
    [entry] = feedparser.parse((site / "people/Rae_Reviewer/feed.atom").read_bytes()).entries
    assert entry.title == f"#2 {HOSTILE}"


def test_a_digest_that_a_server_posted_leads_to_the_published_agenda(site):
    entries = feedparser.parse((site / "sig/node/feed.atom").read_bytes()).entries
    assert {x.link for x in entries if "digest" in x.title} == {f"{URL}sig/node/"}


def test_no_secret_and_nothing_of_a_private_repository_is_in_any_file(site):
    def content(path):
        if path.suffix != ".xlsx":
            return path.read_bytes()
        with zipfile.ZipFile(path) as book:
            return b"".join(map(book.read, book.namelist()))

    words = [x.lower().encode() for x in (SECRET, "unannounced", "sam_secret", str(site.parent))]
    files = {path: content(path).lower() for path in site.rglob("*") if path.is_file()}
    assert [(str(path), x) for path, data in files.items() for x in words if x in data] == []
