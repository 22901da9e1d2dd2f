"""A program that was written against one release works with every later one."""

from tests.released.interface import current, recorded


def test_no_name_that_the_manual_has_shown_is_gone():
    assert recorded() - current() == set()
