from contextlib import ExitStack
from http.client import HTTPConnection


def test_fifty_browsers_idle_connections_lock_nobody_out(sigtrack):
    with sigtrack.serving("up", "--no-sync") as url, ExitStack() as stack:
        for _ in range(50 * 4):
            connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
            stack.callback(connection.close)
            connection.request("GET", "/healthz")
            assert connection.getresponse().status == 200
    assert "connection limit" not in sigtrack.log.read_text()
