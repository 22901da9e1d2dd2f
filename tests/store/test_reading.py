import pytest

from sigtrack.store import version
from sigtrack.store.reading import one_reading


def test_a_reading_asks_for_the_tokens_once_however_it_is_nested(db, django_assert_num_queries):
    with django_assert_num_queries(1), one_reading():
        version.current(version.FILES)
        with one_reading():
            version.current(version.ENTRIES)
        version.current()


def test_nothing_outlives_a_reading_that_failed(db):
    def fail():
        version.current(version.FILES)
        raise LookupError

    before = version.current(version.FILES)
    with pytest.raises(LookupError), one_reading():
        fail()
    version.advance_now(version.FILES)
    assert version.current(version.FILES) != before
