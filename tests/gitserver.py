"""Git repositories over HTTP on loopback, for a source that is slow or hangs."""

import gzip
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.project import Project


@contextmanager
def serving_git(folder, on_contact: Callable[[], object], traffic=None) -> Iterator[dict[str, str]]:
    """Give the variables that name an invented project's four repositories.

    `on_contact` runs each time that a git command begins to talk to one. The list `traffic` gets
    the body of every request and reply.
    """

    class Handler(BaseHTTPRequestHandler):
        """This speaks git's smart protocol, in the version that the client asks for."""

        def do_GET(self):
            on_contact()
            greeting = b"001e# service=git-upload-pack\n0000"
            self.answer("advertisement", greeting + self.upload_pack("--advertise-refs"))

        def do_POST(self):
            asked = self.rfile.read(int(self.headers["Content-Length"]))
            if self.headers["Content-Encoding"] == "gzip":  # as git sends a long request
                asked = gzip.decompress(asked)
            self.answer("result", self.upload_pack(asked=asked))

        def upload_pack(self, *flags, asked=b""):
            repo = folder / re.sub(r"/(info/refs.*|git-upload-pack)$", "", self.path)[1:]
            options = ["-c", "uploadpack.allowFilter=true"]
            command = ["git", *options, "upload-pack", "--stateless-rpc", *flags, repo]
            env = os.environ | {"GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}
            done = subprocess.run(command, input=asked, capture_output=True, check=False, env=env)
            if traffic is not None:
                traffic.extend([asked, done.stdout])
            return done.stdout

        def answer(self, kind, body):
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    project = Project(folder, lambda **_: None)
    project.website.commit("2020-01-01", {"README.md": "Invented"})
    names = ("enhancements", "release", "community", "website")
    repos = {name: getattr(project, name) for name in names}
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"GIT_ALLOW_PROTOCOL": "file:http"} | {
                f"SIGTRACK_{name.upper()}_GIT": f"{url}/{repo.folder.name}/.git"
                for name, repo in repos.items()
            }
        finally:
            server.shutdown()
