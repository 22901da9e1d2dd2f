"""What goes out by the clock, and what stays quiet."""

from datetime import date

import pytest

from sigtrack.domain.entries import Cancellation
from sigtrack.notify import alerts
from sigtrack.notify.delivery import send_messages
from sigtrack.notify.schedule import queue_messages
from sigtrack.store.models import OutboxMessage, Source
from tests.fakeslack import text_of
from tests.feature import code_pull, kep_files, tracking_issue
from tests.invented import at, demilestoned, event, labeled, pull, unlabeled
from tests.project import enter, sync_git

BLOCKER = "release-blocker"


@pytest.fixture
def tick(project, slack, time):
    """Run the chores at a moment, and give the text of what they sent."""
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()

    def run(moment):
        time.moment, before = at(moment), len(slack.messages)
        Source.objects.exclude(due_at=None).update(due_at=time.moment)  # polling keeps up
        queue_messages(at(moment))
        send_messages(at(moment))
        return [text_of(payload) for payload in slack.messages[before:]]

    return run


def test_without_a_webhook_the_chores_make_no_query(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        queue_messages(at("2021-06-29"))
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
