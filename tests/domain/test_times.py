from datetime import timedelta

import pytest

from sigtrack.domain.times import format_countdown, parse_instant
from tests.invented import at


@pytest.mark.parametrize(
    ("left", "text"),
    [
        (timedelta(days=13, hours=20), "in 13 days"),
        (timedelta(days=7, minutes=-5), "in 7 days"),
        (timedelta(days=1, minutes=-5), "in 24 hours"),
        (timedelta(minutes=90), "in 90 min"),
        (timedelta(0), "now"),
    ],
)
def test_a_countdown_never_promises_a_day_that_is_not_left(left, text):
    assert format_countdown(at("2021-07-09") + left, at("2021-07-09")) == text


@pytest.mark.parametrize(
    "text", ["2021-07-09T03:00:00 02:00", "2021-07-09T03:00 0200", "2021-07-09 01:00"]
)
def test_an_offset_survives_a_url_that_took_its_plus_for_a_space(text):
    assert parse_instant(text) == at("2021-07-09T01:00:00Z")
