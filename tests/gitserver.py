"""Git repositories over HTTP on loopback, for a source that is slow or hangs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.project import Project


@contextmanager
def serving_git(folder, on_contact: Callable[[], object]) -> Iterator[dict[str, str]]:
    """Give the variables that name an invented project's four repositories.

    `on_contact` runs each time that a git command begins to talk to one.
    """

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if "/info/refs" in self.path:
                on_contact()
            with suppress(ConnectionError):
                super().do_GET()

        def log_message(self, *_):
            pass

    project = Project(folder, lambda **_: None)
    project.website.commit("2020-01-01", {"README.md": "Invented"})
    names = ("enhancements", "release", "community", "website")
    repos = {name: getattr(project, name) for name in names}
    for repo in repos.values():
        repo.git("update-server-info")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"GIT_ALLOW_PROTOCOL": "file:http"} | {
                f"SIGTRACK_{name.upper()}_GIT": f"{url}/{repo.folder.name}/.git"
                for name, repo in repos.items()
            }
        finally:
            server.shutdown()
