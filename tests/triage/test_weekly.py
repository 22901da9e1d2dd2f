import pytest

from sigtrack.domain.errors import InputError
from sigtrack.domain.triage.weekly import Cell
from tests.invented import event, issue, labeled, pull, unlabeled
from tests.project import export, numbers, polled, sync_git

OLD, SINCE, MIDWEEK, AS_OF = "2021-05-01", "2021-06-08T17:00", "2021-06-10", "2021-06-15T17:00"
CLOSED, MERGED = event(MIDWEEK, "closed"), event(MIDWEEK, "merged")

STORIES = {
    "quiet": (pull(1, OLD), "open"),
    "commented on": (pull(1, OLD, event(MIDWEEK, "commented")), "open updated"),
    "new": (pull(1, MIDWEEK), "open created"),
    "opened as the window opens": (pull(1, SINCE), "open"),
    "opened as the window closes": (pull(1, AS_OF), "open created"),
    "opened later": (pull(1, "2021-06-16"), ""),
    "new and merged": (pull(1, MIDWEEK, MERGED), "created merged"),
    "merged": (pull(1, OLD, MERGED), "merged updated"),
    "merged later": (pull(1, OLD, event("2021-06-16", "merged")), "open"),
    "merged earlier": (pull(1, OLD, event(SINCE, "merged")), ""),
    "closed": (pull(1, OLD, CLOSED), "closed updated"),
    "closed and reopened": (pull(1, OLD, CLOSED, event("2021-06-11", "reopened")), "open updated"),
    "reopened": (
        pull(1, OLD, event("2021-05-02", "closed"), event(MIDWEEK, "reopened")),
        "open reopened updated",
    ),
    "discussed after its merge": (
        pull(1, "2020-01-01", event("2020-01-02", "merged"), event(MIDWEEK, "commented")),
        "updated",
    ),
    "given to the SIG": (
        pull(1, OLD, labeled(MIDWEEK, "sig/node"), labels=[]),
        "open labeled updated",
    ),
    "given to the SIG and merged": (
        pull(1, OLD, labeled(MIDWEEK, "sig/node"), MERGED, labels=[]),
        "labeled merged updated",
    ),
    "taken from the SIG": (pull(1, OLD, unlabeled(MIDWEEK, "sig/node")), "unlabeled"),
    "a draft": (pull(1, OLD, draft=True), "open"),
    "an issue": (issue(1, MIDWEEK), ""),
}


@pytest.mark.parametrize(("record", "cells"), STORIES.values(), ids=STORIES)
def test_each_pull_request_is_in_its_cells_and_the_table_adds_up(project, record, cells):
    project.load(record)
    polled(OLD, AS_OF)
    table = export("weekly", since=SINCE, as_of=AS_OF)
    assert {cell for cell in Cell if table[cell]} == set(cells.split())
    came = table["created"] + table["reopened"] + table["labeled"]
    went = table["closed"] + table["merged"] + table["unlabeled"]
    assert table["change"] == len(came) - len(went)


def test_the_default_window_follows_the_sigs_meeting_across_a_clock_change(project):
    sync_git()
    project.load(pull(1, "2021-03-09T17:30"), pull(2, "2021-03-09T18:30"))
    table = export("weekly", as_of="2021-03-16T17:00")
    assert (table["since"], numbers(table["created"])) == ("2021-03-09T18:00:00Z", [2])


def test_a_window_that_ends_before_it_starts_is_refused(project):
    with pytest.raises(InputError, match="after its end"):
        export("weekly", since=AS_OF, as_of=SINCE)
