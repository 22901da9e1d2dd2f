"""A loopback stand-in for the three addresses that a GitHub sign-in uses."""

import base64
import hashlib
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT_ID, SECRET = "invented-id", "invented-secret"
CODE, TOKEN = "invented-code", "invented-token"


@contextmanager
def fake_oauth():
    """Set the server's `profile` to whoever is at GitHub, or to None for one who cancels."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.profile, server.asked = None, {}
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/login/oauth/authorize":
            asked = self.server.asked = dict(parse_qsl(url.query))
            answer = {"code": CODE} if self.server.profile else {"error": "access_denied"}
            query = urlencode(answer | {"state": asked["state"]})
            self._reply(302, {}, Location=f"{asked['redirect_uri']}?{query}")
        elif url.path == "/user" and self.headers["Authorization"] == f"token {TOKEN}":
            self._reply(200, self.server.profile)
        else:
            self._reply(404, {})

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        digest = hashlib.sha256(sent["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        got = (self.path, sent["client_id"], sent["client_secret"], sent["code"], challenge)
        wanted = ("/login/oauth/access_token", CLIENT_ID, SECRET, CODE)
        is_right = got == (*wanted, self.server.asked["code_challenge"])
        # GitHub reports a refusal with status 200.
        self._reply(200, {"access_token": TOKEN} if is_right else {"error": "refused"})

    def _reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
