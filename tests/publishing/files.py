"""Read a published site as a crawler would, and serve it as a plain file server does."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin, urlsplit

import feedparser

_ADDRESSES = ("href", "src", "action", "data-markdown", "data-html", "data-suggest")
_OF_A_SERVER = ("data-live", "data-autosubmit", "method")


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.addresses, self.fetched, self.needs_a_server = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        found = [value for name, value in attrs if name in _ADDRESSES and value != "data:,"]
        self.addresses += found
        self.fetched += found if tag != "a" else []
        self.needs_a_server += [x for x, value in attrs if x in _OF_A_SERVER and value != "dialog"]


def faults_in(folder, url):
    """Yield each link that leads nowhere, and whatever needs a server or a third party."""
    names = {x.relative_to(folder).as_posix() for x in folder.rglob("*") if x.is_file()}

    def is_dead(address):
        parts = urlsplit(address)
        if parts.netloc != urlsplit(url).netloc:
            return parts.hostname in ("127.0.0.1", "localhost")
        name = parts.path.removeprefix(urlsplit(url).path)
        return bool(parts.query) or names.isdisjoint((name, f"{name}index.html"))

    yield from (f"{x} would be dropped by Pages" for x in names if "/." in f"/{x}")
    for name in sorted(names):
        here, addresses = url + name, []
        if name.endswith(".html"):
            page = _Page((folder / name).read_text())
            addresses = page.addresses
            yield from (f"{name} has {x}" for x in page.needs_a_server)
            yield from (f"{name} asks {x}" for x in page.fetched if urlsplit(x).netloc)
        elif name.endswith(".atom"):
            feed = feedparser.parse((folder / name).read_bytes())
            addresses = [x.href for each in (feed.feed, *feed.entries) for x in each.links]
            addresses += [x for each in feed.entries for x in _Page(each.summary).addresses]
        elif name == "search.json":
            addresses = [path for path, _ in json.loads((folder / name).read_text())]
        yield from (
            f"{name} links to {x!r}" for x in addresses if not x or is_dead(urljoin(here, x))
        )


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder, port=0):
    with ThreadingHTTPServer(("127.0.0.1", port), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
