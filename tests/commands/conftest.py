import pytest

from tests.commands.installation import Installation


@pytest.fixture
def sigtrack(tmp_path):
    return Installation(tmp_path / "data")
