"""What goes out by the clock, and what stays quiet."""

import re
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils.html import strip_tags

from sigtrack import clock
from sigtrack.domain.entries import Cancellation
from sigtrack.notify import alerts
from sigtrack.notify.delivery import send_messages
from sigtrack.notify.schedule import queue_messages
from sigtrack.store.models import Coverage, OutboxMessage, Source
from sigtrack.sync import archives
from tests.fakeslack import text_of
from tests.feature import code_pull, kep_files, tracking_issue
from tests.invented import (
    CODE,
    ENHANCEMENTS,
    WEBSITE,
    at,
    demilestoned,
    event,
    labeled,
    pull,
    unlabeled,
)
from tests.project import enter, polled, sync_git

BLOCKER = "release-blocker"


@pytest.fixture
def tick(project, slack, time):
    """Run the jobs at a moment, and give the text of what they sent."""
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    for repo in (CODE, ENHANCEMENTS, WEBSITE):
        polled("2021-01-01", "2021-05-05", "all", repo)
    Source.objects.update(state="current")

    def run(moment, *, is_polling=True):
        time.moment, before = at(moment), len(slack.messages)
        Source.objects.exclude(due_at=None).update(due_at=time.moment)
        if is_polling:
            Source.objects.update(last_success_at=time.moment)
            Coverage.objects.exclude(since=None).update(through=time.moment)
        queue_messages(at(moment))
        send_messages(at(moment))
        return [text_of(payload) for payload in slack.messages[before:]]

    return run


def outlook(client, sig="node"):
    """Return what the preview says of the digest."""
    page = strip_tags(client.get(f"/sig/{sig}/slack/").text)
    return re.search(r"Schedule\s+(\w+)", page)[1].capitalize()


def test_without_a_webhook_sending_makes_no_query(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        send_messages(at("2021-06-29"))


def test_the_digest_goes_once_two_hours_before_the_meeting(tick):
    assert not tick("2021-06-29T14:55")
    [digest] = tick("2021-06-29T15:00")
    assert "weekly digest" in digest
    assert not tick("2021-06-29T15:30")


def test_a_cancelled_or_past_meeting_gets_no_digest(tick):
    assert not tick("2021-06-22T17:30")
    enter("2021-06-25", Cancellation(sig="node", day=date(2021, 6, 29)))
    assert not tick("2021-06-29T15:00")


def test_a_digest_left_queued_through_an_outage_expires(tick, slack):
    slack.fail(500)
    assert not tick("2021-06-29T15:00")
    assert not tick("2021-07-01")
    assert OutboxMessage.objects.get().state == "expired"


def test_with_every_sig_each_gets_its_digest_as_the_preview_says(tick, configure, client):
    configure(sigs="all")
    tick("2021-06-29T14:00")
    assert (outlook(client), outlook(client, "storage")) == ("Waiting", "Never")
    [digest] = tick("2021-06-29T15:00")
    assert ("SIG Node" in digest, outlook(client)) == (True, "Sent")


def test_the_preview_says_when_a_digest_cannot_go(tick, slack, configure, client):
    slack.fail(410)
    tick("2021-06-29T15:00")
    assert outlook(client) == "Dead"
    configure(slack_webhook=None)
    assert outlook(client) == "Never"


def test_a_digest_waits_for_the_first_sync(tick):
    source = Source.objects.get(name=CODE)
    source.coverage.update(through=at("2021-06-01"))
    Source.objects.filter(pk=source.pk).update(state="syncing")
    assert not tick("2021-06-29T16:00", is_polling=False)
    [stopgap] = tick("2021-06-29T16:46", is_polling=False)
    Source.objects.filter(pk=source.pk).update(state="current")
    [real] = tick("2021-06-29T16:50")
    assert "nothing is known after 1 Jun 2021" in stopgap
    assert ["Gaps in the data" in each for each in (stopgap, real)] == [True, False]
    assert tick("2021-06-29T16:55") == []


@pytest.mark.parametrize(("moment", "scheduled"), [("2021-06-23", 1), ("2021-06-29T14:00", 0)])
def test_only_on_its_day_does_a_digest_by_hand_stand_for_the_real_one(tick, moment, scheduled):
    tick(moment)
    call_command("notify", "digest", stdout=StringIO())
    assert len(tick("2021-06-29T15:00")) == scheduled


def test_a_queued_digest_is_withdrawn_with_its_meeting(tick, slack):
    slack.fail(500)
    assert not tick("2021-06-29T15:00")
    enter("2021-06-29T15:01", Cancellation(sig="node", day=date(2021, 6, 29)))
    assert not tick("2021-06-29T15:30")


def test_a_new_webhook_gets_no_stale_messages(tick, slack, configure, project):
    project.load(pull(1, "2021-05-01", labeled("2021-05-18T15:05", BLOCKER)))
    slack.fail(410)
    for moment in ("2021-05-17T16:00", "2021-05-18T15:00", "2021-05-18T15:10", "2021-05-25T15:00"):
        tick(moment)
    assert OutboxMessage.objects.count() >= 4
    configure(slack_webhook=slack.url("new"))
    [digest] = tick("2021-06-29T15:00")
    assert "weekly digest" in digest


def test_a_restored_site_does_not_repeat_a_digest(tick, tmp_path):
    assert tick("2021-06-29T15:00")
    archives.dump(backup := tmp_path / "backup.jsonl", clock.now())
    OutboxMessage.objects.all().delete()
    archives.load(backup, clock.now())
    assert not tick("2021-06-29T15:10")


def test_metrics_go_on_mondays(tick):
    [metrics] = tick("2021-06-28T16:00")
    assert "By status" in metrics


def test_reminders_name_the_keps_that_are_not_ready(tick, project):
    project.load(tracking_issue(code=[1]), code_pull(1))
    sent = [text for day in range(1, 11) for text in tick(f"2021-07-{day:02}T08:00")]
    week, day = (text for text in sent if "Code freeze in" in text)
    assert "in 6 days" in week  # the first tick of the last week comes seven hours into it
    assert "KEP-100" in day


def test_alerts_are_batched_and_a_flapping_label_gives_one(tick, project):
    flaps = [unlabeled("2021-06-30T12:15", BLOCKER), labeled("2021-06-30T12:25", BLOCKER)]
    project.load(
        pull(1, "2021-06-01", labeled("2021-06-02", BLOCKER)),
        pull(2, "2021-06-01", labeled("2021-06-30T12:05", BLOCKER), *flaps),
        pull(3, "2021-06-01", labeled("2021-06-30T12:06", BLOCKER)),
    )
    assert not tick("2021-06-30T12:00")
    [alert] = tick("2021-06-30T12:10")
    assert "Release blockers: 2" in alert
    assert not tick("2021-06-30T12:20") + tick("2021-06-30T12:30")


def test_a_rule_that_fails_does_not_silence_the_others(tick, project, monkeypatch, caplog):
    def broken(facts):
        raise LookupError

    monkeypatch.setattr(alerts, "RULES", {"Broken": broken, **alerts.RULES})
    project.load(pull(1, "2021-06-01", labeled("2021-06-30T12:05", BLOCKER)))
    assert not tick("2021-06-30T12:00")
    [alert] = tick("2021-06-30T12:10")
    assert "Release blockers: 1" in alert
    assert "The alert rule broken failed" in caplog.text


def test_a_keps_api_change_and_its_removal_are_alerts(tick, project):
    project.load(
        tracking_issue(demilestoned("2021-06-30T12:15", "v1.22"), code=[1]),
        code_pull(
            1, labeled("2021-06-30T12:05", "kind/api-change"), event("2021-06-30", "committed")
        ),
    )
    tick("2021-06-30T12:00")
    assert "need API review" in tick("2021-06-30T12:10")[0]
    assert "KEPs removed" in tick("2021-06-30T12:20")[0]


def test_a_backfill_only_sets_the_baseline(tick, project):
    tick("2021-06-30T12:00")
    project.load(pull(1, "2021-06-01", labeled("2021-06-02", BLOCKER)))
    assert not tick("2021-06-30T12:10") + tick("2021-06-30T12:20")


def test_an_outage_ends_in_one_short_catch_up(tick, project):
    project.load(*(pull(n, "2021-06-01", labeled("2021-06-10", BLOCKER)) for n in range(1, 21)))
    tick("2021-06-02")
    [catch_up] = tick("2021-06-30")
    assert "catching up" in catch_up
    assert "and 17 more" in catch_up


def test_a_failing_sync_is_told_once_to_a_shared_channel(tick, configure):
    configure(sigs="node,storage")
    tick("2021-06-30T12:00")
    Source.objects.filter(kind="git").update(state="failed", failures=5, last_error="No route.")
    [alert] = tick("2021-06-30T12:10")
    assert "keeps failing" in alert
    assert not tick("2021-06-30T12:20")
