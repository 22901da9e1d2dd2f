"""A database that a released migration made must open in every later release."""

import hashlib
from pathlib import Path

import pytest

from sigtrack.store import migrations

RELEASED = {"0001_initial.py": "0e9f2c5438fef5dfdbd9e343920bb2d107ef30b1d068a70bab5e0fb58275efe7"}


@pytest.mark.parametrize(("name", "checksum"), RELEASED.items())
def test_a_released_migration_is_never_edited(name, checksum):
    text = (Path(migrations.__file__).parent / name).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == checksum, "Add a new migration instead."
