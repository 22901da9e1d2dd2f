"""A stand-in for TestGrid and its API, on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, unquote, urlsplit

from tests.invented import at


def tab(status="PASSING", ran="2021-06-29", failing=(), updated=None):
    """`failing` has a name and a first failure for each row. As in TestGrid, units are mixed."""
    rows = [
        {"test_name": name, "fail_timestamp": at(since).timestamp(), "pass_timestamp": 0}
        for name, since in failing
    ]
    return {
        "overall_status": status,
        "last_run_timestamp": at(ran).timestamp() * 1000,
        "last_update_timestamp": at(updated or ran).timestamp(),
        "tests": rows,
    }


def table(job, ran, *cells, test="Overall"):
    """The cells' values, newest first, an hour apart."""
    times = [(at(ran).timestamp() - 3600 * place) * 1000 for place in range(len(cells))]
    row = {"name": test, "statuses": [{"count": 1, "value": value} for value in cells]}
    return {"query": f"bucket/logs/{job}", "timestamps": times, "tests": [row]}


class FakeTestGrid:
    """A reply is JSON, or a status and bytes."""

    def __init__(self):
        self.summaries, self.tables, self.groups, self.paths = {}, {}, {}, []

    def __enter__(self):
        grid = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                grid.paths.append(self.path)
                reply = grid.answer(self.path)
                status, body = (
                    reply if isinstance(reply, tuple) else (200, json.dumps(reply).encode())
                )
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, address):
        parts = urlsplit(address)
        if parts.path == "/api/v1/dashboards":
            listed = (
                {"name": x, "dashboard_group_name": group} for x, group in self.groups.items()
            )
            return {"dashboards": [{k: v for k, v in each.items() if v} for each in listed]}
        _, dashboard, what = map(unquote, parts.path.split("/"))
        if dashboard not in self.summaries:
            return 200, f"Dashboard {dashboard} not found".encode()
        if what == "summary":
            return self.summaries[dashboard]
        return self.tables.get(parse_qs(parts.query)["tab"][0], (500, b"No table"))
