import pytest

from tests.fakehub import FakeHub
from tests.sync.polling import TODAY, TOKEN, Poller


@pytest.fixture
def hub(db, configure):
    with FakeHub(now=TODAY) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN)
        yield hub


@pytest.fixture
def poller(hub):
    return Poller()
