from dataclasses import replace
from datetime import date, time

import pytest

from sigtrack.domain.meeting.calendar import Calendar, previous_meeting
from sigtrack.domain.sigs import Meeting, Monthly
from tests.invented import at

TUESDAYS = Meeting("Main", 1, time(10), "America/Los_Angeles", 1)


@pytest.mark.parametrize(
    ("as_of", "since"),
    [
        pytest.param("2021-06-15T16:00", "2021-06-08T17:00", id="before the call"),
        pytest.param("2021-06-15T17:30", "2021-06-08T17:00", id="during the call"),
        pytest.param("2021-06-16T03:00", "2021-06-08T17:00", id="still Tuesday in its zone"),
        pytest.param("2021-06-16T12:00", "2021-06-15T17:00", id="the next day"),
        pytest.param("2021-03-16T17:00", "2021-03-09T18:00", id="clocks went forward"),
        pytest.param("2021-11-09T18:00", "2021-11-02T17:00", id="clocks went back"),
    ],
)
def test_the_window_opens_at_the_last_meeting_before_today(as_of, since):
    assert previous_meeting(Calendar.of(TUESDAYS), at(as_of)) == at(since)


def test_a_fortnightly_meeting_looks_back_two_weeks():
    meeting = replace(TUESDAYS, every_weeks=2)
    assert previous_meeting(Calendar.of(meeting), at("2021-06-15T17:00")) == at("2021-06-01T17:00")


@pytest.mark.parametrize("meeting", [None, replace(TUESDAYS, zone=None)])
def test_without_a_clear_meeting_time_the_window_is_seven_days(meeting):
    assert previous_meeting(Calendar.of(meeting), at("2021-06-17")) == at("2021-06-10")


def test_an_anchor_says_which_weeks_a_fortnightly_meeting_takes():
    calendar = Calendar.of(replace(TUESDAYS, every_weeks=2, anchor=date(2021, 6, 1)))
    around = calendar.previous(at("2021-06-17")), calendar.coming(at("2021-06-17"))
    assert around == (at("2021-06-15T17:00"), at("2021-06-29T17:00"))


@pytest.mark.parametrize(
    ("monthly", "anchor", "days"),
    [
        (Monthly(1, 1), None, ("2021-06-01", "2021-07-06")),
        (Monthly(-1, 1), None, ("2021-05-25", "2021-06-29")),
        pytest.param(Monthly(1, 3), None, ("2021-06-08", "2021-07-06"), id="after a Thursday"),
        (Monthly(), date(2021, 1, 12), ("2021-06-08", "2021-07-13")),
    ],
)
def test_a_monthly_meeting_keeps_its_week_of_the_month(monthly, anchor, days):
    calendar = Calendar.of(replace(TUESDAYS, every_weeks=None, monthly=monthly, anchor=anchor))
    around = calendar.previous(at("2021-06-17")), calendar.coming(at("2021-06-17"))
    assert tuple(str(each.date()) for each in around) == days
