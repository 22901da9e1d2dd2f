"""What may run at once does, under Celery and under `sigtrack up` alike."""

from contextlib import ExitStack
from threading import Barrier, Event

import psycopg
import pytest

from tests.fakeslack import FakeSlack
from tests.gitserver import serving_git
from tests.invented import write_archive
from tests.servers import PostgreSQL, Redis, free_port, wait_until
from tests.sync.polling import pulls

pytestmark = pytest.mark.slow

ENQUEUE = """
from sigtrack import clock
from sigtrack.store import outbox
outbox.enqueue("key", "node", "alerts", {"text": "Hello"}, clock.now())
"""


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def database(sigtrack, stack):
    sigtrack.variables["DATABASE_URL"] = url = stack.enter_context(PostgreSQL()).url
    assert sigtrack.run("migrate").returncode == 0
    return stack.enter_context(psycopg.connect(url, autocommit=True))


@pytest.fixture(params=["celery", "threads"])
def start(request, sigtrack, stack):
    arguments = ["up", "--port", str(free_port())]
    if request.param == "celery":
        sigtrack.variables["REDIS_URL"] = stack.enter_context(Redis()).url
        arguments = ["worker", "--beat"]
    return lambda: stack.enter_context(sigtrack.running(*arguments))


def count(database, rows):
    return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def test_git_sources_are_read_at_once(sigtrack, stack, database, start, tmp_path):
    have_met = Event()
    all_four = Barrier(4, have_met.set, timeout=60)
    served = serving_git(tmp_path / "git", lambda: have_met.is_set() or all_four.wait())
    sigtrack.variables |= stack.enter_context(served)
    start()
    caught_up = "store_source WHERE kind = 'git' AND state = 'current'"
    wait_until(lambda: count(database, caught_up) == 4)
    assert not all_four.broken


def test_slack_waits_for_no_rebuild_and_no_git_server(sigtrack, stack, database, start, tmp_path):
    slack, answered = stack.enter_context(FakeSlack()), Event()
    stack.callback(answered.set)
    sigtrack.variables |= stack.enter_context(serving_git(tmp_path / "git", answered.wait))
    sigtrack.variables["SIGTRACK_SLACK_WEBHOOK"] = slack.url()
    sigtrack.run("load", write_archive(tmp_path / "items.jsonl", pulls(450))).check_returncode()
    sigtrack.run("shell", "-c", ENQUEUE).check_returncode()
    outdated = "store_item WHERE derived_with = 'old'"
    database.execute("UPDATE store_item SET derived_with = 'old'")

    with database.transaction():
        database.execute("SELECT FROM store_item WHERE number = 1 FOR UPDATE")  # so it cannot end
        start()
        wait_until(lambda: slack.messages)
        wait_until(lambda: count(database, outdated) < 450)
        assert count(database, outdated) > 0
    wait_until(lambda: count(database, outdated) == 0)
    assert [message["text"] for message in slack.messages] == ["Hello"]
