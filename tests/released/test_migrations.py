"""A database that a released migration made must open in every later release."""

import hashlib
from pathlib import Path

import pytest

from sigtrack.store import migrations

RELEASED = {
    "0001": "931ea7b58209189b83b7745442f24569101cb8f8042f768a97c1d3f37ae44fe9",
    "0002": "c8b7533fc5063bdbf4a1b3898ffdff961f9176f1d2ea84cc655b94b31b9b5e4e",
    "0003": "f82e5cf615977818c8ca9dc4dc0e2c16acf4e595bc904a534c9604d6924789ab",
    "0004": "07b413eec5480c3529403d079c0ec35761c6f15333892dc48a012cd3e1d9b6f3",
    "0005": "b0142bddfae4855d9d4dd44e30783fc8d791d2ae5257fc6ed898eda73326263c",
    "0006": "ffa65390ca691ada166f7a3fec16efe505dc4df73a8818cae81b6a62a717952d",
    "0007": "6e4a090719b96f4a8c824c2056039a9e100b1878d532e44d741e48d6564c6d27",
    "0008": "b262cd981c425ee2449d39430cf0195b28ce9ca3c205f9310270581b3cf64171",
    "0009": "84ef6bf454c2f44e9c68379b019cfd0341542bc827f71842b2fc6d2800a8848b",
    "0010": "4e7c46a707e3bfa4d75c24087ef4d09ce0e7b7fddf250c79105e529060346c7f",
    "0011": "e151b0e60d462f507e23fe2c04718b8d65dd7c482ad5573531be1fe7d10d7032",
}


@pytest.mark.parametrize(("number", "checksum"), RELEASED.items())
def test_a_released_migration_is_never_edited(number, checksum):
    [path] = Path(migrations.__file__).parent.glob(f"{number}_*.py")
    text = path.read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == checksum, "Add a new migration instead."
