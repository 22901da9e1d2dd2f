"""The first sync of a repository."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from sigtrack.domain.backfill import Backfill, Quota, finish_time
from sigtrack.store.models import Item, Source
from tests.invented import CODE, ENHANCEMENTS, at, event, issue, labeled, pull, review
from tests.project import export
from tests.sync.polling import (
    TODAY,
    load,
    open_pulls,
    pulls,
    reports,
    reports_of_loading,
    status,
    stored,
)

OPEN = pull(1, "2019-01-01")
TRACKING = issue(2, "2019-01-01", event("2019-02-01", "closed"), repo=ENHANCEMENTS, labels=())
RECENT = pull(3, "2021-06-01", event("2021-06-02", "merged"), labels=())
OLDER = pull(4, "2019-01-01", event("2019-02-01", "merged"))
OF_ANOTHER_SIG = pull(5, "2019-01-01", labels=["sig/storage"])
EVERY_STAGE = [OF_ANOTHER_SIG, OLDER, RECENT, TRACKING, OPEN]


def arrivals():
    return list(Item.objects.order_by("pk").values_list("number", flat=True))


def test_open_items_come_first_then_tracking_issues_then_recent_then_older(hub, poller):
    hub.replace(EVERY_STAGE)
    poller.sync()
    assert arrivals() == [1, 2, 3, 4]
    assert status()["state"] == "current"
    assert status()["coverage"] == ["node: whole history to 1 Jul 2021"]


@pytest.mark.slow
def test_all_fetches_every_item_labelled_or_not(hub, poller, configure):
    configure(sigs="all")
    hub.replace([*EVERY_STAGE, pull(6, "2015-01-01", event("2015-01-02", "closed"), labels=())])
    poller.sync()
    assert sorted(arrivals()) == [1, 2, 3, 4, 5, 6]


@pytest.mark.slow
def test_adding_a_sig_backfills_it(hub, poller, configure):
    hub.replace(EVERY_STAGE)
    poller.sync()
    configure(sigs="node,storage")
    poller.sync()
    assert arrivals() == [1, 2, 3, 4, 5]


def test_a_report_is_partial_until_the_backfill_has_reached_its_date(hub, poller):
    def coverage(as_of):
        return export("triage", as_of=as_of)["coverage"]["state"]

    hub.replace(EVERY_STAGE)
    poller.start()
    assert coverage(TODAY) == "unknown"
    while not status()["coverage"]:
        poller.step()
    assert (coverage(TODAY), coverage("2019-01-15")) == ("complete", "partial")
    poller.finish()
    assert coverage("2019-01-15") == "complete"


@pytest.mark.slow
def test_progress_names_the_stage_and_counts_items(hub, poller):
    hub.replace(pulls(30))
    poller.start()
    progress = [source.progress for source in iter(poller.step, None) if source.name == CODE]
    assert progress[:4] == [
        "Backfill 1 of 4: open items, 0 of 30",
        "Backfill 1 of 4: open items, 25 of 30",
        "Reading OWNERS files",
        "Backfill 3 of 4: the last two cycles",
    ]


@pytest.mark.slow
def test_a_restart_resumes_and_fetches_nothing_twice(hub, poller):
    hub.replace(pulls(130))
    poller.start()
    while len(stored()) < 100:
        poller.step()
    hub.poison(CODE, 130)  # the first that arrived
    poller.sync()
    assert open_pulls() == list(range(1, 131))
    assert status()["last_error"] is None


@pytest.mark.slow
def test_what_changes_during_the_backfill_is_caught_by_the_first_poll(hub, poller):
    records = [pull(1, "2021-06-01", event("2021-07-02", "merged")), pull(2, "2021-07-02")]
    hub.replace(records)
    poller.start()
    while not stored():
        poller.step()
    hub.now = at("2021-07-03")
    poller.sync()
    assert reports(hub.now) == reports_of_loading(records, hub.now)


def test_a_long_backfill_does_not_stop_another_repositorys_polls(hub, poller):
    poller.start()
    hub.replace([*pulls(200), pull(7, "2021-06-01", repo=ENHANCEMENTS)])
    poller.step()
    while not stored(ENHANCEMENTS):
        poller.now += timedelta(seconds=40)
        poller.step()
    assert len(stored()) < 200


def test_a_long_timeline_and_many_files_arrive_whole(hub, poller):
    labels = [f"area/{index:03}" for index in range(120)]
    comments = [event("2021-06-03", "commented", body=f"/retest {index}") for index in range(150)]
    files = [f"pkg/file{index}.go" for index in range(230)]
    hub.put(pull(1, "2021-06-01", *comments, labels=labels, files=files, changed_files=230))
    poller.sync()
    item = stored()[1]
    assert (list(item.labels), list(item.files)) == (labels, files)
    assert [e.subject or e.text for e in item.events] == labels + [c["body"] for c in comments]


@pytest.mark.slow
def test_deleted_people_and_labels_cost_nothing_else(hub, poller):
    record = pull(
        1,
        "2021-06-01",
        event("2021-06-02", "committed", None),
        event("2021-06-02", "reviewed", None, state="changes_requested"),
        event("2021-06-02", "review_requested", None, user=None),
        author=None,
    )
    record["events"] += [labeled("2021-06-02", None), event("2021-06-02", "assigned", user=None)]
    hub.put(record)
    poller.sync()
    assert (stored()[1].author, len(stored()[1].events)) == (None, 6)
    assert reports() == reports_of_loading([record])


@pytest.mark.slow
def test_a_comment_is_cut_down_to_its_commands(hub, poller):
    hub.put(pull(1, "2021-06-01", event("2021-06-02", "commented", body="Thanks!\n/lgtm")))
    poller.sync()
    assert stored()[1].events[-1].text == "/lgtm"


@pytest.mark.slow
def test_text_that_postgresql_would_refuse_is_cleaned(hub, poller):
    hub.put(pull(1, "2021-06-01", title="a\0b\ud800"))
    poller.sync()
    assert stored()[1].title == "ab\ufffd"


@pytest.mark.slow
def test_an_archives_copy_gains_its_timeline(hub, poller):
    record = pull(1, "2021-06-01", labeled("2021-06-05", "lgtm"))
    load([record | {"events": []}])
    hub.put(record)
    poller.sync()
    assert [e.subject for e in stored()[1].events] == ["sig/node", "lgtm"]


@pytest.mark.slow
def test_issues_go_in_double_batches_until_one_is_too_heavy(hub, poller):
    hub.replace(issue(number, "2021-06-28") for number in range(1, 151))
    poller.only = CODE
    poller.start()
    while not stored():
        poller.step()
    assert len(stored()) == 50
    hub.max_batch = 25
    poller.finish()
    assert len(stored()) == 150


@pytest.mark.slow
def test_replies_in_review_threads_and_apps_arrive(hub, poller):
    replies = [review("2021-06-03", "ana_author") for _ in range(120)]
    app = review("2021-06-04", "helper[bot]", "changes_requested")
    hub.put(pull(1, "2021-06-01", review("2021-06-02", "rae_reviewer"), *replies, app))
    poller.sync()
    actors = [event.actor for event in stored()[1].events[1:]]
    assert actors == ["rae_reviewer", *["ana_author"] * 120, "helper[bot]"]
    assert export("triage")["pull_requests"][0]["turn"] == "rae_reviewer"


@pytest.mark.slow
def test_items_that_were_stored_without_replies_get_them_open_ones_first(hub, poller):
    merged = [pull(n, "2021-06-01", event("2021-06-05", "merged")) for n in range(2, 40)]
    hub.replace([pull(1, "2021-06-01"), *merged])
    poller.sync()
    for record in (pull(1, "2021-06-01"), *merged):
        hub.put(record | {"events": [*record["events"], review("2021-06-01", "rae_reviewer")]})
    import_module("sigtrack.store.migrations.0003_fetch_replies").fetch_again(apps, None)

    def with_replies():
        return {n for n, item in stored().items() if any(e.type == "reviewed" for e in item.events)}

    poller.start()
    while not with_replies():
        poller.step()
    assert 1 in with_replies() != set(stored())
    poller.finish()
    assert with_replies() == set(stored())


@pytest.mark.slow
def test_a_batch_size_that_timed_out_is_not_tried_again(hub, poller):
    hub.replace(pulls(200))
    hub.max_batch = 10
    poller.sync()
    assert len(stored()) == 200
    assert hub.timeouts == 2  # at 25, and at 12


@pytest.mark.slow
def test_a_fifth_of_the_quota_is_left_and_polls_outlast_the_backfill(hub, poller):
    hub.replace(pulls(600))
    hub.budget.limit, hub.budget.used = 200, 120
    poller.start()
    while status()["state"] != "rate_limited":
        poller.step()
    fetched = len(stored())
    assert 0 < fetched < 600
    hub.put(pull(601, TODAY))
    while not Item.objects.filter(number=601).exists():
        poller.step()
    half_past = poller.now + timedelta(minutes=30)
    while poller.now < half_past:
        poller.step()
    assert 40 <= hub.budget.remaining < 45
    assert "fifth" in status()["last_error"]
    hub.budget.used = 0
    poller.later(hours=1)
    assert len(stored()) == 601


@pytest.mark.slow
def test_status_estimates_the_end_of_the_first_sync_only_while_it_runs(hub, poller):
    hub.replace(pulls(130))
    poller.start()
    assert export("status")["first_sync_done_at"] is None
    while len(stored()) < 50:
        poller.step()
    assert Source.objects.get(name=CODE).cursor["backfill"]["expected"] == 130
    assert at(export("status")["first_sync_done_at"]) >= poller.now
    poller.finish()
    assert export("status")["first_sync_done_at"] is None


def test_the_estimate_allows_for_waiting_on_the_quota():
    done = Backfill(expected=11_000, fetched=1_000, seconds=60, points=500)
    plenty, little = (Quota(left, 10_000, TODAY + timedelta(hours=1)) for left in (9_000, 2_502))
    assert finish_time([done], plenty, TODAY) == TODAY + timedelta(minutes=10)
    assert finish_time([done], little, TODAY) == TODAY + timedelta(minutes=70)
