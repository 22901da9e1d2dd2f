"""A database that a released migration made must open in every later release."""

import hashlib
from pathlib import Path

import pytest

from sigtrack.store import migrations

RELEASED = {"0001_initial.py": "5bcd46f77176e1de7acfc75e2ef4fb3925feff6dc6d9bc27c231ce8da27ed4f2"}


@pytest.mark.parametrize(("name", "checksum"), RELEASED.items())
def test_a_released_migration_is_never_edited(name, checksum):
    text = (Path(migrations.__file__).parent / name).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == checksum, "Add a new migration instead."
