"""Slack's incoming webhooks on loopback, with the documented limits and faults on demand.

with FakeSlack() as slack:
    slack.fail(429, 500, DROP)  # the next three requests
    run(SIGTRACK_SLACK_WEBHOOK=slack.url())
    assert len(slack.messages) == 1 and not slack.violations
"""

import json
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = "drop"  # the connection, without posting the message
DROP_AFTER_POSTING = "drop after posting"
SECRET = "InventedSecret"

_CODES = {
    400: "invalid_payload",
    403: "action_prohibited",
    404: "no_service",
    410: "channel_is_archived",
    429: "rate_limited",
    500: "rollup_error",
}


def text_of(payload):
    return "\n".join([payload["text"], *(text["text"] for _, text in _texts(payload))])


def fault_in(payload):
    """Return why Slack would refuse the message, if it would."""
    if not payload.get("text") and not payload.get("blocks"):
        return "no_text"
    fits = all(0 < len(text["text"]) <= limit for limit, text in _texts(payload))
    return None if fits and len(payload.get("blocks", ())) <= 50 else "invalid_blocks"


def _texts(payload):
    for block in payload.get("blocks", ()):
        for text in block.get("elements") or [block["text"]]:
            yield 150 if block["type"] == "header" else 3000, text


class FakeSlack:
    def __init__(self, clock=time.monotonic):
        self.clock = clock
        self.retry_after = 1
        self.requests = 0
        self.posted = []  # (channel, payload)
        self.violations = []  # limits that a client broke, as against faults that were asked for
        self._faults = deque()
        self._free_at = {}
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.slack = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def url(self, channel="general"):
        return f"http://127.0.0.1:{self._server.server_port}/services/{SECRET}/{channel}"

    @property
    def messages(self):
        return [payload for _, payload in self.posted]

    def fail(self, *faults):
        self._faults.extend(faults)

    def answer(self, channel, payload):
        """Return a status and a body, or None to drop the connection."""
        with self._lock:
            self.requests += 1
            if self.clock() < self._free_at.get(channel, 0):
                self.violations.append("rate_limited")
                return 429, "rate_limited"
            fault = self._faults.popleft() if self._faults else None
            self._free_at[channel] = self.clock() + (self.retry_after if fault == 429 else 1)
            if fault in _CODES:
                return fault, _CODES[fault]
            if refusal := fault_in(payload):
                self.violations.append(refusal)
                return 400, refusal
            if fault != DROP:
                self.posted.append((channel, payload))
            return None if fault else (200, "ok")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        slack = self.server.slack
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if answer := slack.answer(self.path.rpartition("/")[2], payload):
            status, body = answer
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", str(slack.retry_after))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
