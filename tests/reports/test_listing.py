"""A list that is made only as far as it is read is the same list."""

from itertools import product
from random import Random

import pytest

from sigtrack.domain.entries import Move, Snooze
from sigtrack.domain.lanes import Lane
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.listing import SNOOZED
from tests.invented import CODE, at, comment, milestoned, pull
from tests.project import enter, sync_git

LABELS = ("release-blocker", "priority/important-soon", "needs-triage", "lgtm", "needs-rebase")


@pytest.fixture
def listing(project):
    sync_git()
    random = Random(1)
    project.load(
        *(
            pull(
                number,
                f"2021-05-0{random.randint(1, 5)}",
                *[milestoned("2021-05-06", "v1.22")][: random.randint(0, 1)],
                labels=("sig/node", *(name for name in LABELS if random.random() < 0.25)),
            )
            for number in range(1, 41)
        )
    )
    for number in range(1, 6):
        enter("2021-05-10", Move(repo=CODE, number=number, lane=Lane.WAITING_ON_AUTHOR))
        enter("2021-05-10", Snooze(repo=CODE, number=number + 5, until="2021-07-01"))
    return triage_report(resolve_scope("node", {}, at("2021-06-01"))).pull_requests


def test_any_part_of_it_is_that_part_of_the_whole(listing):
    whole = tuple(listing)
    assert len(whole) == len(listing) == 40
    ends = (None, 0, 1, 6, 17, 40, 99, -3)
    for part in map(slice, *zip(*product(ends, ends, (1, -2)), strict=True)):
        assert listing[part] == whole[part]
    assert listing[-1] == whole[-1]


def test_its_lanes_are_those_of_its_rows(listing):
    lanes = listing.by_lane()
    assert list(lanes[SNOOZED]) == [row for row in listing if row.snoozed_until] != []
    for lane in Lane:
        awake = [row for row in listing if row.lane is lane and not row.snoozed_until]
        assert list(lanes[lane]) == awake


def test_a_poll_after_the_filter_has_run_takes_no_row_away(project):
    project.load(pull(1, "2021-05-01", title="KEP-812: do it"))
    listing = triage_report(resolve_scope("node", {"q": "kep:812"}, at("2021-06-01"))).pull_requests
    project.load(pull(1, "2021-05-01", comment("2021-05-02", "rex_reviewer"), title="Do it"))
    assert [row.number for row in listing[:6]] == [row.number for row in listing] == [1]
