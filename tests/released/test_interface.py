"""A program that was written against one release works with every later one."""

from tests.released.interface import current, recorded


def test_no_command_flag_setting_route_or_key_has_gone():
    assert recorded() - current() == set()


def test_every_new_one_is_recorded():
    assert current() - recorded() == set(), "Run `python -m tests.released.interface`."
