"""A stand-in for TestGrid and its API, on loopback."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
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


PASS, RUNNING, FAIL, FLAKY, EMPTY = 1, 4, 12, 13, 0


def table(job, ran, *cells, test="Overall", rows=None, folder="logs"):
    """The cells go newest first, an hour apart. `rows` has more rows' cells, by name."""
    times = [(at(ran).timestamp() - 3600 * place) * 1000 for place in range(len(cells))]
    tests = [
        {"name": name, "statuses": [{"count": len(list(x)), "value": v} for v, x in groupby(row)]}
        for name, row in ({test: cells} | (rows or {})).items()
    ]
    return {"query": f"bucket/{folder}/{job}", "timestamps": times, "tests": tests}


def _filtered(reply, query):
    """Rows that never failed are dropped, even the one that shows a run in progress."""
    if not isinstance(reply, dict) or "tests" not in reply:
        return reply
    rows = reply["tests"]
    for pattern in query.get("include-filter-by-regex", ()):
        rows = [row for row in rows if re.search(pattern, row["name"])]
    for pattern in query.get("exclude-filter-by-regex", ()):
        rows = [row for row in rows if not re.search(pattern, row["name"])]
    if "exclude-non-failed-tests" in query:
        rows = [row for row in rows if any(9 <= x["value"] <= 14 for x in row["statuses"])]
    return reply | {"tests": rows}


class FakeTestGrid:
    """A reply is JSON, or a status and bytes. A table's key is (dashboard, tab), or the tab."""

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
        query = parse_qs(parts.query, keep_blank_values=True)
        [name] = query["tab"]
        reply = self.tables.get((dashboard, name), self.tables.get(name, (500, b"No table")))
        return _filtered(reply, query)
