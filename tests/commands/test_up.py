import re
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
import requests

from tests.commands.in_process import DATABASE
from tests.invented import pull, write_archive
from tests.servers import free_port, wait_until

pytestmark = pytest.mark.slow


def test_fifty_browsers_idle_connections_lock_nobody_out(sigtrack):
    with sigtrack.serving("up", "--no-sync") as url, ExitStack() as stack:
        for _ in range(50 * 4):
            connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
            stack.callback(connection.close)
            connection.request("GET", "/healthz")
            assert connection.getresponse().status == 200
    assert re.findall(r".* (?:WARNING|ERROR) .*", sigtrack.log.read_text()) == []


def test_health_is_answered_while_every_other_connection_waits(sigtrack):
    """Signing in writes, so each of these requests waits for the lock that the test holds."""
    with sigtrack.serving("up", "--no-sync") as url, ExitStack() as stack:
        database = stack.enter_context(closing(sqlite3.connect(sigtrack.folder / DATABASE)))
        link, token = sigtrack.run("signin").stdout.split()[0].removeprefix(url), "x" * 32
        headers = {"Cookie": f"sigtrack_csrf={token}", "X-CSRFToken": token}
        database.execute("BEGIN IMMEDIATE")
        for _ in range(500):
            connection = HTTPConnection(url.removeprefix("http://"))
            stack.callback(connection.close)
            connection.request("POST", link, headers=headers)
        assert requests.get(f"{url}/healthz", timeout=30).status_code == 200


def test_health_is_answered_while_an_upgrade_derives_and_pages_wait(sigtrack, tmp_path):
    def get(path):
        return requests.get(f"http://127.0.0.1:{port}{path}", timeout=30)

    # As under Compose, but with no worker to help.
    sigtrack.variables["REDIS_URL"] = "redis://127.0.0.1:1"
    sigtrack.run("load", write_archive(tmp_path / "in.jsonl", [pull(1, "2021-06-01")]))
    with closing(sqlite3.connect(sigtrack.folder / DATABASE, timeout=60)) as database:
        database.executescript(
            "UPDATE store_item SET derived_with = 'earlier rules';"
            "CREATE TRIGGER stuck BEFORE INSERT ON store_span BEGIN SELECT RAISE(FAIL, 'no'); END"
        )
        with sigtrack.running("up", "--port", str(port := free_port())):
            wait_until(lambda: "derive" in sigtrack.log.read_text())
            assert get("/healthz").json() == {"status": "ok", "deriving": True}
            assert "working out the stored history" in get("/sig/node/triage/").text
            database.execute("DROP TRIGGER stuck")
            wait_until(lambda: "Invented change 1" in get("/sig/node/triage/").text)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no /dev/full.")
def test_a_command_names_a_full_disk(sigtrack):
    with Path("/dev/full").open("w") as full:
        process = sigtrack.process(["export", "status"])
        result = subprocess.run(**process, stdout=full, stderr=subprocess.PIPE, check=False)
    assert result.stderr.startswith(b"sigtrack: The disk is full.")
