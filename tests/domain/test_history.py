from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigtrack.domain.history.replay import replay, snapshot_at
from sigtrack.domain.times import FOREVER
from tests.invented import as_item, at, demilestoned, event, labeled, milestoned, pull, unlabeled

OPENED = "2021-06-01"
UPDATED = "2021-06-20T12:00:00Z"


def history(*events, **fields):
    return replay(as_item(pull(1, OPENED, *events, labels=(), **fields)))


def incomplete(*events, **fields):
    """The item's fields are as given, whatever its events say."""
    return replay(as_item(pull(1, OPENED, *events, labels=(), updated_at=UPDATED) | fields))


def on(past, moment):
    return snapshot_at(past.spans, at(moment))


def test_an_instant_includes_the_events_at_it():
    past = history(labeled("2021-06-05", "lgtm"))
    assert on(past, "2021-06-01T11:59:59") is None
    assert on(past, "2021-06-05T11:59:59").labels == set()
    assert on(past, "2021-06-05T12:00:00").labels == {"lgtm"}
    assert not past.estimated


def test_timeline_order_breaks_a_tie():
    day = "2021-06-05"
    past = history(labeled(day, "lgtm"), unlabeled(day, "lgtm"))
    assert (on(past, day).labels, past.estimated) == (set(), False)


def test_what_no_event_explains_counts_from_creation():
    past = incomplete(labels=["lgtm"], milestone="v1.22", assignees=["rae_reviewer"])
    first = on(past, OPENED)
    assert (first.labels, first.milestone, first.assignees) == ({"lgtm"}, "v1.22", {"rae_reviewer"})
    assert past.estimated


def test_a_label_that_was_only_removed_counts_from_creation():
    past = history(unlabeled("2021-06-05", "needs-triage"))
    assert on(past, OPENED).labels == {"needs-triage"}
    assert on(past, "2021-06-05").labels == set()


def test_what_was_never_removed_ends_at_the_last_update():
    events = labeled("2021-06-05", "lgtm"), milestoned("2021-06-05", "v1.22")
    past = incomplete(*events, labels=[], milestone=None)
    before, after = on(past, "2021-06-20T11:59:59"), on(past, UPDATED)
    assert (before.labels, before.milestone) == ({"lgtm"}, "v1.22")
    assert (after.labels, after.milestone, past.estimated) == (set(), None, True)


@pytest.mark.parametrize("state", ["closed", "merged"])
def test_a_missing_end_happened_at_closed_at(state):
    past = incomplete(state=state, closed_at="2021-06-10T12:00:00Z")
    assert (on(past, "2021-06-09").state, on(past, "2021-06-10").state) == ("open", state)
    assert past.estimated


def test_a_missing_reopening_happened_at_the_last_update():
    past = incomplete(event("2021-06-05", "closed"), state="open", closed_at=None)
    assert (on(past, "2021-06-19").state, on(past, UPDATED).state) == ("closed", "open")


def test_the_close_that_follows_a_merge_leaves_it_merged():
    events = event("2021-06-05", "merged"), event("2021-06-05T12:00:01", "closed")
    past = history(*events, state="merged")
    assert (on(past, UPDATED).state, past.estimated) == ("merged", False)


def test_a_new_milestone_survives_the_removal_of_the_old_one():
    day = "2021-06-05"
    events = milestoned(OPENED, "v1.22"), milestoned(day, "v1.23"), demilestoned(day, "v1.22")
    assert on(history(*events, milestone="v1.23"), day).milestone == "v1.23"


def test_the_first_title_and_draft_state_are_recovered():
    rename = event("2021-06-05", "renamed", **{"from": "WIP: pools", "to": "Pools"})
    first = on(history(rename, event("2021-06-05", "ready_for_review")), OPENED)
    assert (first.title, first.draft) == ("WIP: pools", True)


def test_a_commit_older_than_its_pull_request_does_not_backdate_it():
    assert history(event("2021-05-01", "committed")).spans[0].start == at(OPENED)


DAYS = st.integers(1, 25).map(lambda day: f"2021-06-{day:02}")
LABELS = st.sampled_from(["lgtm", "approved"])
MILESTONES = st.sampled_from(["v1.22", "v1.23"])
EVENTS = st.one_of(
    st.builds(labeled, DAYS, LABELS),
    st.builds(unlabeled, DAYS, LABELS),
    st.builds(milestoned, DAYS, MILESTONES),
    st.builds(demilestoned, DAYS, MILESTONES),
    st.builds(event, DAYS, st.sampled_from(["closed", "reopened", "merged"])),
)


@given(
    st.lists(EVENTS, max_size=8),
    st.sets(LABELS),
    st.none() | MILESTONES,
    st.sampled_from(["open", "closed", "merged"]),
)
def test_any_timeline_ends_in_the_items_own_fields(events, labels, milestone, state):
    if state == "closed":  # a merge cannot be undone
        events = [each for each in events if each["type"] != "merged"]
    past = incomplete(*events, labels=sorted(labels), milestone=milestone, state=state)
    last = past.spans[-1].snapshot
    assert (last.labels, last.milestone, last.state) == (labels, milestone, state)
    assert (past.spans[0].start, past.spans[-1].end) == (at(OPENED), FOREVER)
    assert all(one.start < one.end == other.start for one, other in pairwise(past.spans))
