"""An edition stands in for the server while links are made, and remembers where they lead."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from urllib.parse import parse_qsl, urljoin, urlsplit

from django.conf import settings
from django.urls import Resolver404, resolve

from sigtrack.addresses import PAGES, publishing
from sigtrack.domain.errors import InputError
from sigtrack.domain.urls import is_http_url
from sigtrack.publishing.contents import Contents, Place, item_of
from sigtrack.store.site import site_url

SEARCH_INDEX = "search.json"
_FILES = {"static": "static/", "suggestions": SEARCH_INDEX}


def parse_site_url(text: str) -> str:
    url = text.strip()
    if not is_http_url(url) or any(urlsplit(url)[3:]) or any(x in url for x in ' "<>'):
        raise InputError("--url must be like https://example.org/sig-node/, with no user or query.")
    return f"{url.rstrip('/')}/"


class Edition:
    """Its links are relative, so the files work below any path. Only feeds and Slack need `url`."""

    def __init__(self, url: str, made_at: datetime) -> None:
        self.url, self.made_at = url, made_at
        self.contents = Contents(made_at)
        self.root = "./"  # the way from the page that is being made to the site's top
        self._here: Place | None = None
        self._known: set[str] = set()
        self._waiting: list[Place] = []

    @property
    def shows_whole(self) -> bool:
        return bool(self._here and self._here.shows_whole)

    def address(self, page: str, options: Mapping[str, object], anchor: str) -> str:
        if page in _FILES:
            return self.root + _FILES[page]
        if not (place := self.contents.place(page, options, self._here)):
            # A closed item is read on GitHub, where the demo's are not.
            return item_of(options).url if page == "item" and not settings.SIGTRACK.demo else ""
        if place.path not in self._known:
            self._known.add(place.path)
            self._waiting.append(place)
        return f"{self.root}{place.path}{anchor and '#'}{anchor}"

    def absolute(self, address: str) -> str:
        return urljoin(self.url, address.removeprefix(self.root))

    def moved(self, url: str) -> str:
        """Return where a link leads that a server put in a message."""
        if url.startswith(f"{site_url()}/") and not url.startswith(self.url):
            parts = urlsplit(url)
            with suppress(Resolver404):
                match = resolve(parts.path)
                if (page := match.url_name) in PAGES:
                    options = dict(parse_qsl(parts.query)) | match.kwargs | {"as_of": None}
                    return self.absolute(self.address(str(page), options, ""))
        return url

    def pages(self) -> Iterator[Place]:
        """Yield each place that is linked to, until none is left.

        The newest goes first, so that a report's exports and slides follow it and can share it.
        """
        for page, options in self.contents.first_pages():
            self.address(page, options, "")
        while self._waiting:
            self._here = place = self._waiting.pop()
            self.root = "../" * place.path.count("/") or "./"
            yield place
        # A missing page's address can be of any depth.
        self._here, self.root = None, urlsplit(self.url).path


@contextmanager
def linking_to(url: str, now: datetime) -> Iterator[Edition]:
    with publishing(edition := Edition(url, now)):
        yield edition
