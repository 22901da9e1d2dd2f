"""The feeds, as a feed reader sees them. No test here has a webhook."""

import feedparser
import pytest

from sigtrack.domain.entries import Topic
from sigtrack.notify.schedule import queue_messages
from sigtrack.store.items.save import save_items
from sigtrack.store.models import Coverage, OutboxMessage, RepoStatus, Source
from tests.invented import (
    AUTHOR,
    CODE,
    ENHANCEMENTS,
    WEBSITE,
    as_item,
    assigned,
    at,
    comment,
    labeled,
    pull,
)
from tests.project import all_entries, enter, polled, sync_git
from tests.web.people import sign_in

ME = "rae_reviewer"
MINE, OURS = f"/people/{ME}/feed.atom", "/sig/node/feed.atom"
CC = comment("2021-06-20", AUTHOR, f"/cc @{ME}")
HOSTILE = "<b>Bold</b> & \x08 ]]>"


@pytest.fixture
def entries(client, time):
    def get(path):
        feed = feedparser.parse(client.get(path).content)
        assert (feed.bozo, feed.version) == (False, "atom10")
        assert len({entry.id for entry in feed.entries}) == len(feed.entries)
        return feed.entries

    return get


@pytest.fixture
def tick(project, time):
    sync_git()
    project.load(pull(9, "2021-01-01"))
    for repo in (CODE, ENHANCEMENTS, WEBSITE):
        polled("2021-01-01", "2021-05-05", "all", repo)

    def run(moment):
        time.moment = now = at(moment)
        Source.objects.exclude(due_at=None).update(due_at=now)
        Source.objects.update(state="current", last_success_at=now)
        Coverage.objects.exclude(since=None).update(through=now)
        queue_messages(now)

    return run


@pytest.mark.parametrize("path", [MINE, OURS])
def test_a_feed_refuses_a_reports_option_and_takes_a_readers_own(project, read, entries, path):
    assert "Take repo, q out of its address" in read(path, 400, q="is:pr", repo=CODE)
    assert entries(f"{path}?refresh=1") == entries(path)


def test_a_request_appears_once_and_keeps_its_id_until_it_is_answered(project, entries):
    project.load(pull(1, "2021-06-10", CC, title=HOSTILE))
    [first] = entries(MINE)
    assert first.title.startswith("#1 <b>Bold</b> &")
    assert (first.link, first.published) == (
        f"https://github.com/{CODE}/issues/1",
        "2021-06-20T12:00:00+00:00",
    )

    aside = [labeled("2021-06-21", "do-not-merge/hold"), comment("2021-06-22", "olga_other")]
    project.load(pull(1, "2021-06-10", CC, *aside, title="Renamed"))
    assert [entry.id for entry in entries(MINE.replace(ME, ME.upper()))] == [first.id]

    project.load(pull(1, "2021-06-10", CC, assigned("2021-06-23", ME), comment("2021-06-24", ME)))
    assert entries(MINE) == []


def test_a_sigs_feed_has_each_digest_once_even_one_that_was_missed(tick, entries):
    tick("2021-06-29T14:00")
    [missed] = entries(OURS)
    tick("2021-06-29T15:00")
    tick("2021-06-29T15:20")
    digests = [entry for entry in entries(OURS) if "digest" in entry.title]
    assert [entry.published[:10] for entry in digests] == ["2021-06-29", "2021-06-22"]
    assert digests[1].id == missed.id
    assert not OutboxMessage.objects.exists()


def test_an_alert_reaches_the_feed_as_text_until_its_repository_is_hidden(project, tick, entries):
    def alerts():
        return [entry.summary for entry in entries(OURS) if "alerts" in entry.title]

    tick("2021-06-24T10:00")
    blocker = pull(1, "2021-06-24T10:05", labels=["sig/node", "release-blocker"], title=HOSTILE)
    save_items([as_item(blocker)])
    for moment in ("2021-06-24T10:10", "2021-06-24T10:20"):
        tick(moment)
    [alert] = alerts()
    assert "&lt;b&gt;Bold" in alert
    RepoStatus.objects.update_or_create(repo=CODE, defaults={"private": True, "hidden": True})
    assert alerts() == []


def test_erased_words_leave_the_feed(tick, entries, client):
    words = "An embargoed flaw in the kubelet"
    enter("2021-06-28", Topic(sig="node", day="2021-06-29", text=words))
    tick("2021-06-29T15:00")
    assert words in entries(OURS)[0].summary
    sign_in(client, "cleo_chair")
    client.post(f"/entries/erase/{all_entries()[0].id}/")
    assert "(erased)" in entries(OURS)[0].summary
    assert words not in client.get(OURS).text


@pytest.mark.parametrize("path", [MINE, OURS])
def test_a_private_sites_feeds_need_its_token(project, client, configure, path):
    token = "an-invented-token-that-is-long-enough"
    configure(private=True, read_token=token)
    assert client.get(path).status_code == 403
    assert client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code == 200
