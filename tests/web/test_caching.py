"""A repeated view is kept, and never outlives a change."""

import re

import pytest
from django.core.cache import caches
from django.test import Client

from sigtrack.domain.entries import Snooze
from tests.fakehub import FakeHub
from tests.gitrepo import kep_yaml
from tests.invented import CODE, pull
from tests.project import enter, sync_git
from tests.sync.polling import TODAY, TOKEN, Poller
from tests.web.people import sign_in

TRIAGE = "/sig/node/triage/"


@pytest.fixture(autouse=True)
def _cached(project, monkeypatch):
    monkeypatch.setattr(caches["pages"], "default_timeout", 600)
    sync_git()
    project.load(pull(1, "2021-06-01"))
    yield
    caches["pages"].clear()


def test_a_repeated_view_takes_one_query(client, django_assert_num_queries):
    first = client.get(TRIAGE)
    with django_assert_num_queries(1):
        again = client.get(TRIAGE)
    assert (again.content, dict(again.headers)) == (first.content, dict(first.headers))


def test_a_load_a_poll_and_an_edit_each_show_at_once(project, configure, read):
    assert "#2" not in read(TRIAGE)
    project.load(pull(2, "2021-06-01"))
    assert "#2" in read(TRIAGE)

    with FakeHub([pull(3, "2021-06-01")], now=TODAY) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN)
        Poller().sync()
    assert "#3" in read(TRIAGE)

    enter("2021-07-02", Snooze(repo=CODE, number=3, until="2199-01-01"))
    assert "#3" not in read(TRIAGE)


def test_a_new_commit_shows_at_once(project, read):
    assert "An invented feature" not in read("/sig/node/keps/")
    project.enhancements.commit("2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml()})
    sync_git()
    assert "An invented feature" in read("/sig/node/keps/")


def test_an_editors_page_is_kept_and_its_forms_and_messages_still_work(django_assert_num_queries):
    def snooze(browser):
        token = re.search(r'csrfmiddlewaretoken"\s+value="(\w+)', browser.get(item).text)[1]
        values = {"item": 1, "until": "2199-01-01", "csrfmiddlewaretoken": token, "next": item}
        return browser.post("/entries/add/snooze/", values, follow=True).text

    item, browsers = f"/items/{CODE}/1/", [Client(enforce_csrf_checks=True) for _ in range(2)]
    for browser in browsers:
        sign_in(browser, "cleo_chair")
        browser.get(item)  # which gives it a CSRF cookie
        first = browser.get(item)
        with django_assert_num_queries(3):  # the versions, the session and the user
            assert browser.get(item).content == first.content
    assert "Snoozed it until 1 Jan 2199”. It comes back" in snooze(browsers[0])
    assert "saved already" in snooze(browsers[1])
    assert "saved already" not in browsers[1].get(item).text


def test_an_editors_page_is_shared_with_nobody(client, read):
    assert "Cancel this meeting" not in read("/sig/node/")
    sign_in(client, "cleo_chair")
    assert "Cancel this meeting" in read("/sig/node/")
    client.cookies.clear()
    assert "Cancel this meeting" not in read("/sig/node/")
