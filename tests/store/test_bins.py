from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from sigtrack.domain.times import FOREVER
from sigtrack.store.items.bins import bin_of, bins_between
from tests.invented import at

START = at("2021-01-01T00:00:00")
# Every width of a bin, and a second to either side.
lengths = st.builds(
    timedelta, st.sampled_from([1, 4, 16, 64, 256, 1024, 4096]), st.integers(-1, 1)
) | st.timedeltas(timedelta(0), timedelta(5000))


@settings(max_examples=300)
@given(lengths, lengths, st.floats(0, 1))
def test_an_interval_is_found_at_every_moment_of_it(offset, length, part):
    start = START + offset
    for moment in (start, start + length * part, start + length):
        bins = bins_between(moment, moment)
        assert bin_of(start, start + length) in bins
        assert bin_of(start, FOREVER) in bins


def test_what_came_and_went_well_before_or_after_is_not_read():
    bins = bins_between(START - timedelta(7), START)
    for days in (-400, -60, 60, 400):
        start = START + timedelta(days)
        assert bin_of(start, start + timedelta(10)) not in bins
