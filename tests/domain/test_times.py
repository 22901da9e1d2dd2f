from datetime import timedelta

import pytest

from sigtrack.domain.times import format_countdown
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
