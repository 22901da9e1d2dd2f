"""Two processes on one database, against a Slack that fails."""

from contextlib import ExitStack

import pytest

from tests.commands.installation import Installation
from tests.fakeslack import DROP, SECRET, FakeSlack
from tests.servers import PostgreSQL, wait_until

KEYS = ["0", "1", "2"]
# The job itself, without the lease that would keep the two apart.
WORKER = f"""
import time
from sigtrack import clock
from sigtrack.notify.delivery import send_messages
from sigtrack.store import outbox
for key in {KEYS}:
    outbox.enqueue(key, "node", "alerts", dict(text=key), clock.now())
while outbox.queued().exists():
    send_messages(clock.now())
    time.sleep(0.01)
"""


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_nothing_is_lost_and_nothing_repeats(tmp_path, database):
    with ExitStack() as stack:
        slack = stack.enter_context(FakeSlack())
        url = f"sqlite:///{tmp_path}/shared.sqlite3"
        if database == "postgresql":
            url = stack.enter_context(PostgreSQL()).url
        machines = [
            Installation(tmp_path / name, DATABASE_URL=url, SIGTRACK_SLACK_WEBHOOK=slack.url())
            for name in ("first", "second")
        ]
        assert machines[0].run("migrate").returncode == 0
        slack.fail(429, 500, DROP)
        workers = [stack.enter_context(each.running("shell", "-c", WORKER)) for each in machines]
        wait_until(lambda: all(worker.poll() is not None for worker in workers))
        logs = "".join(each.log.read_text() for each in machines)
        assert [worker.returncode for worker in workers] == [0, 0], logs
    assert sorted(message["text"] for message in slack.messages) == KEYS
    assert not slack.violations
    assert SECRET not in logs
