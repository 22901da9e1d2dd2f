"""A report with a row limit has the first rows of the whole one, and the same totals."""

from random import Random

import pytest

from sigtrack.domain.entries import Move, Snooze
from sigtrack.domain.triage.lanes import Lane
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.tables import RowLimit
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.weekly import weekly_report
from tests.invented import CODE, at, milestoned, pull
from tests.project import enter, sync_git

LABELS = ("release-blocker", "priority/important-soon", "needs-triage", "lgtm", "needs-rebase")


@pytest.fixture
def scope(project):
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
    return resolve_scope("node", {"since": "2021-05-03"}, at("2021-06-01"))


@pytest.mark.parametrize("most", [0, 1, 3, 99])
@pytest.mark.parametrize(("build", "key"), [(triage_report, "pr-triage"), (weekly_report, "open")])
def test_each_list_is_the_start_of_the_whole_one(scope, build, key, most):
    wholes, parts = build(scope).tables(), build(scope, RowLimit(most, except_for=key)).tables()
    assert sum(whole.total > 3 for whole in wholes) >= 2
    for whole, part in zip(wholes, parts, strict=True):
        assert part.total == len(whole.rows)
        assert part.rows == whole.rows[: None if part.key == key else most]
