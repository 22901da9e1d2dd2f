"""A database that a released migration made must open in every later release."""

import hashlib
from pathlib import Path

import pytest

from sigtrack.store import migrations

RELEASED = {"0001_initial.py": "95c046975265b2f5b801b8390d8f6bb8d5548a6efdda3e1b0e4c837bf58628cc"}


@pytest.mark.parametrize(("name", "checksum"), RELEASED.items())
def test_a_released_migration_is_never_edited(name, checksum):
    text = (Path(migrations.__file__).parent / name).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == checksum, "Add a new migration instead."
