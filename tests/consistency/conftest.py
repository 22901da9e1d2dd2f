import os
from contextlib import contextmanager
from random import Random

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import override_settings

from sigtrack import clock
from sigtrack.config import Config
from tests.consistency.crawl import Crawl
from tests.consistency.visits import ROUNDS


@pytest.fixture
def crawl():
    return Crawl(Random(os.environ.get("SIGTRACK_TEST_SEED", "0")), breadth=min(ROUNDS, 4))


@pytest.fixture(scope="module")
def db(django_db_setup, django_db_blocker):
    """Commit the writes, so that a module's tests can share them."""
    with django_db_blocker.unblock():
        yield
        call_command("flush", interactive=False)
        if connection.vendor == "sqlite":  # or every later search would read the deleted words
            with connection.cursor() as cursor:
                cursor.execute("INSERT INTO searchtext_index(searchtext_index) VALUES ('optimize')")


@pytest.fixture(scope="module")
def installed(db):
    """Give a context in which sigtrack has another configuration, and its clock stands still."""

    @contextmanager
    def install(config: Config, now):
        config.data_dir.mkdir(exist_ok=True)
        with override_settings(SIGTRACK=config), pytest.MonkeyPatch.context() as patch:
            patch.setattr(clock, "now", lambda: now)
            yield

    return install
