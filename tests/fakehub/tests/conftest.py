import pytest

from tests.fakehub import FakeHub
from tests.fakehub.tests.client import item, noon


@pytest.fixture
def hub():
    with FakeHub([item()], now=noon(25)) as hub:
        yield hub
