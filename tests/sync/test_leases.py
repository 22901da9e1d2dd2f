"""Several pollers on one database."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import connection

from sigtrack import clock
from sigtrack.store.models import Lease
from sigtrack.sync import leases
from sigtrack.sync.foreground import catch_up
from sigtrack.sync.kinds import SOURCE_KINDS
from tests.invented import CODE
from tests.sync.polling import GITHUB, open_pulls, pulls, status, stored


def test_a_lease_has_one_holder_at_a_time(db, configure, tmp_path):
    with leases.acquire("job") as first, leases.acquire("job") as second:
        assert (bool(first), second) == (True, None)
    with leases.acquire("job") as third:
        assert third
    assert not list(tmp_path.glob("*.lock"))


def test_a_holder_elsewhere_keeps_the_lease_until_it_runs_out(db, configure):
    Lease.objects.create(name="job", holder="elsewhere", expires_at=clock.now() + leases.TERM * 99)
    with leases.acquire("job") as lease:
        assert lease is None
    Lease.objects.update(expires_at=clock.now())
    with leases.acquire("job") as lease:
        assert lease


def test_a_holder_that_was_killed_here_loses_the_lease_at_once(db, configure, tmp_path):
    Lease.objects.create(name="job", holder="killed", expires_at=clock.now() + leases.TERM * 99)
    (tmp_path / "poller-killed.lock").touch()
    with leases.acquire("job") as lease:
        assert lease


def test_a_step_that_lost_its_lease_commits_nothing(hub, poller, monkeypatch):
    def overtaken(source, lease, now):
        Lease.objects.update(holder="another")
        step(source, lease, now)

    hub.replace(pulls(1))
    poller.start()
    poller.step()
    step = SOURCE_KINDS[GITHUB].step
    monkeypatch.setitem(SOURCE_KINDS, GITHUB, replace(SOURCE_KINDS[GITHUB], step=overtaken))
    assert (poller.step(), stored()) == (None, {})


def test_a_bug_in_a_step_costs_only_its_source(poller, monkeypatch):
    def buggy(source, lease, now):
        return 1 / 0 if source.name == CODE else step(source, lease, now)

    step = SOURCE_KINDS[GITHUB].step
    monkeypatch.setitem(SOURCE_KINDS, GITHUB, replace(SOURCE_KINDS[GITHUB], step=buggy))
    poller.sync()
    assert (status()["state"], status("kubernetes/website")["state"]) == ("failed", "current")
    assert status()["last_error"] == "Unexpected ZeroDivisionError; see the log."


def test_a_foreground_sync_does_not_wait_out_an_interval_that_another_poller_set(hub, poller):
    poller.sync()
    syncing = catch_up(GITHUB)
    source = next(syncing)
    hub.replace(pulls(1, created=hub.now))
    # As left by a step that began before the sync and committed after it.
    source.state, source.last_success_at = "current", hub.now
    source.due_at = clock.now() + leases.TERM * 99
    source.save()
    assert len([source for source, _ in zip(syncing, range(20), strict=False)]) < 20
    assert open_pulls() == [1]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_two_pollers_keep_one_request_in_flight(hub):
    def sync(_):
        try:
            return len(list(catch_up(GITHUB)))
        finally:
            connection.close()

    hub.replace(pulls(60))
    with ThreadPoolExecutor() as pool:
        list(pool.map(sync, range(2)))
    assert (len(open_pulls()), hub.max_in_flight) == (60, 1)
