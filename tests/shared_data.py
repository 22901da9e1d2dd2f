"""Real Kubernetes data, kept outside this repository. Tests that need it skip without it."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("SIGTRACK_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")

needs_real_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="no real Kubernetes data; SIGTRACK_TEST_DATA names its folder"
)
