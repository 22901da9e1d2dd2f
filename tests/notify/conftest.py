from datetime import timedelta

import pytest

from sigtrack import clock
from sigtrack.notify import delivery
from tests.fakeslack import FakeSlack
from tests.invented import at


class Time:
    """This time passes only when something sleeps."""

    def __init__(self):
        self.moment = at("2021-06-30")

    def sleep(self, seconds):
        self.moment += timedelta(seconds=seconds)


@pytest.fixture
def time(monkeypatch):
    fake = Time()
    monkeypatch.setattr(clock, "now", lambda: fake.moment.replace(microsecond=0))
    monkeypatch.setattr(delivery, "time", fake)
    return fake


@pytest.fixture
def slack(db, time, configure):
    with FakeSlack(lambda: time.moment.timestamp()) as server:
        configure(slack_webhook=server.url())
        yield server
    assert not server.violations
