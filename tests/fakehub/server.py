"""A threaded HTTP/1.1 server on loopback that starts and stops at once."""

import json
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    authorization: str | None
    body: bytes


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, content: object, status: int = 200) -> Self:
        body = json.dumps(content, separators=(",", ":")).encode()
        return cls(status, body, {"Content-Type": "application/json; charset=utf-8"})

    @classmethod
    def message(cls, text: str, status: int) -> Self:
        return cls.json({"message": text}, status)

    @classmethod
    def html(cls, text: str, status: int) -> Self:
        body = f"<html><body><h1>{text}</h1></body></html>".encode()
        return cls(status, body, {"Content-Type": "text/html"})

    def with_headers(self, headers: dict[str, str]) -> Self:
        """Add the headers that the reply does not already have."""
        return replace(self, headers=headers | self.headers)


class Server(ThreadingTCPServer):
    """The server answers with `respond`, and hangs up without a reply when that returns None."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, respond: Callable[[Request], Reply | None]) -> None:
        super().__init__((HOST, port), _Handler)
        self.port: int = self.server_address[1]
        self.respond = respond
        self._connections: set[socket.socket] = set()
        self._stopping = False
        self._acceptor = threading.Thread(target=self._accept, name="fakehub", daemon=True)
        self._acceptor.start()

    def stop(self) -> None:
        self._stopping = True
        # Connecting wakes the acceptor now, whereas `shutdown` would wait for its next poll.
        socket.create_connection((HOST, self.port)).close()
        self._acceptor.join()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    # Otherwise each reply's body waits some 40 ms for its headers to be acknowledged.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._serve()

    def do_POST(self) -> None:
        self._serve()

    def _serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, _ = self.path.partition("?")
        reply = self.server.respond(
            Request(self.command, path, self.headers["Authorization"], body)
        )
        if reply is None:
            self.close_connection = True
            return
        # Unlike `send_response`, this logs nothing and leaves the Date to the reply.
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)
