"""A database that a released migration made must open in every later release."""

import hashlib
from pathlib import Path

import pytest

from sigtrack.store import migrations

RELEASED = {"0001_initial.py": "931ea7b58209189b83b7745442f24569101cb8f8042f768a97c1d3f37ae44fe9"}


@pytest.mark.parametrize(("name", "checksum"), RELEASED.items())
def test_a_released_migration_is_never_edited(name, checksum):
    text = (Path(migrations.__file__).parent / name).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == checksum, "Add a new migration instead."
