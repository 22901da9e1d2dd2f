"""The days that the chart shows for a release with no schedule."""

from datetime import date, timedelta

import pytest

from sigtrack.domain.burndown.series import working_period
from tests.invented import event, milestoned, pull
from tests.project import export, numbers

START = date(2021, 1, 1)
CYCLE = list(range(0, 101, 2))


@pytest.mark.parametrize(
    ("changes", "today", "has_open_work", "period"),
    [
        pytest.param([*CYCLE, 465], 900, False, (0, 100), id="a stray after"),
        pytest.param([-400, *CYCLE], 900, False, (0, 100), id="a stray before"),
        pytest.param([*CYCLE, *[465] * 8], 900, False, (0, 100), id="a late sweep"),
        pytest.param([*CYCLE, 120], 900, False, (0, 120), id="a straggler"),
        pytest.param([-400, *CYCLE], 150, True, (0, 150), id="under way"),
        pytest.param(CYCLE, 900, True, (0, 100), id="abandoned"),
        pytest.param([0, 200], 900, False, (0, 200), id="one item"),
        pytest.param([0, 1, 5, 400], 900, False, (0, 5), id="two items and a stray"),
        pytest.param([0], 0, True, (0, 0), id="its first day"),
    ],
)
def test_the_period_is_the_time_in_which_the_work_happened(changes, today, has_open_work, period):
    days = [START + timedelta(n) for n in changes]
    found = working_period(days, START + timedelta(today), has_open_work=has_open_work)
    assert tuple((day - START).days for day in found) == period


def test_a_stray_is_off_the_chart_and_in_the_counts(project):
    joins = milestoned("2021-05-01", "v1.22")
    project.load(
        *(pull(n, "2021-04-01", joins, event(f"2021-05-0{n + 1}", "merged")) for n in (1, 2, 3)),
        pull(4, "2021-04-01", joins, event("2022-06-01", "merged")),
    )
    report = export("burndown", release="1.22", as_of="2022-07-01")
    assert [point["prs"] for point in report["points"]] == [4, 3, 2, 1]
    assert (report["prs_left"], report["strays"]) == (0, ["2022-06-01"])
    assert numbers(report["in_scope"]["prs"]) == [1, 2, 3, 4]
