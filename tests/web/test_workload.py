"""Slow work is bounded, so that pages and health checks still answer."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event, get_ident
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from sigtrack.management.pool import Pool
from sigtrack.web import workload
from sigtrack.web.workload import BusyError, Gate
from tests.commands.installation import Installation
from tests.invented import pull, write_archive
from tests.servers import wait_until

WORKBOOK = "/api/v1/sigs/node/triage?format=xlsx"


def test_a_gate_refuses_those_for_whom_it_has_no_room_and_opens_again():
    gate = Gate("workbooks", running=1, waiting=0, wait_seconds=60)
    with gate.turn(), pytest.raises(BusyError, match="Too many workbooks"), gate.turn():
        pass
    with pytest.raises(LookupError), gate.turn():
        raise LookupError
    with gate.turn():
        pass


def test_requests_that_come_one_by_one_share_a_thread_even_after_a_failure():
    pool = Pool(3)
    first = pool.run(get_ident)
    with pytest.raises(ZeroDivisionError):
        pool.run(lambda: 1 / 0)
    assert {pool.run(get_ident) for _ in range(5)} == {first}


def test_a_crowd_is_answered_on_the_threads_that_are_not_held_up():
    pool, begun, may_end = Pool(2), Event(), Event()
    with ThreadPoolExecutor(9) as crowd:
        slow = crowd.submit(pool.run, lambda: begun.set() or may_end.wait(60))
        begun.wait(60)
        answers = list(crowd.map(pool.run, [lambda n=n: (n, get_ident()) for n in range(50)]))
        may_end.set()
    numbers, threads = zip(*answers, strict=True)
    assert (numbers, len(set(threads)), slow.result()) == (tuple(range(50)), 1, True)


def test_a_refused_export_says_when_to_return_and_pages_still_answer(db, client, monkeypatch):
    monkeypatch.setattr(workload.WORKBOOKS, "_wait_seconds", 0)
    with workload.WORKBOOKS.turn():
        response = client.get(WORKBOOK)
        assert (response.status_code, response["Retry-After"]) == (503, "30")
        others = ("/healthz", "/sig/node/triage/", "/api/v1/sigs/node/triage")
        assert [client.get(path).status_code for path in others] == [200] * 3


@pytest.mark.slow
def test_a_crowd_of_workbooks_leaves_a_thread_for_everyone_else(tmp_path):
    def status(path):
        try:
            with urlopen(url + path, timeout=280) as response:
                return response.status
        except HTTPError as error:
            with error:
                return error.code

    sigtrack = Installation(tmp_path / "data")
    items = (pull(number, "2021-06-01") for number in range(1, 2001))
    sigtrack.run("load", write_archive(tmp_path / "in.jsonl", items))
    with sigtrack.serving("up", "--no-sync") as url, ThreadPoolExecutor(12) as pool:
        exports = [pool.submit(status, WORKBOOK) for _ in range(12)]
        wait_until(lambda: any(each.done() for each in exports))
        assert (status("/healthz"), status("/help/")) == (200, 200)
        assert sum(not each.done() for each in exports) >= 4  # neither waited behind them
        assert {each.result() for each in exports} == {200, 503}
