"""Build the address of every page. Routes, templates, charts and Slack messages all ask here."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Protocol
from urllib.parse import quote, urlencode

from sigtrack.catalog import REPORTS
from sigtrack.domain.items import Ref
from sigtrack.store.site import site_url

_PART = re.compile(r"<(?:\w+:)?(\w+)>")

MOMENT = ("as_of",)
SELECTION = ("release", "as_of", "repo")
_PROJECT = ("as_of", "repo")


@dataclass(frozen=True)
class Page:
    route: str  # as Django writes one
    keeps: tuple[str, ...] = ()  # the options that a link to it takes from the page it is on
    in_subproject: tuple[str, ...] = ()  # those that every link to it takes from a subproject's

    @cached_property
    def parts(self) -> list[str]:
        return _PART.findall(self.route)

    @cached_property
    def pattern(self) -> str:
        return "/" + _PART.sub("{}", self.route)


PAGES = {
    **{
        name: Page(f"sig/<sig>/{x.path}", SELECTION, _PROJECT if x.for_subprojects else ())
        for name, x in REPORTS.items()
        if x.template
    },
    "stored-report": Page("sig/<sig>/reports/<moment>/", (), ("repo",)),
    "calendar": Page("sig/<sig>/deadlines.ics", (), ("repo",)),
    "slack-preview": Page("sig/<sig>/slack/", MOMENT, _PROJECT),
    "sig-feed": Page("sig/<sig>/feed.atom"),
    "person-feed": Page("people/<login>/feed.atom"),
    "home": Page("", MOMENT),
    "kep": Page("keps/<number:number>/", ("as_of", "deadline")),
    "person": Page("people/<login>/", MOMENT, _PROJECT),
    "item": Page("items/<owner>/<name>/<number:number>/", MOMENT),
    "overview": Page("sigs/", MOMENT),
    "search": Page("search/"),
    "suggestions": Page("search/suggestions/"),
    "help": Page("help/"),
    "status": Page("status/"),
    "sync-summary": Page("status/summary/"),
    "api-docs": Page("api/v1/docs"),
    "api-report": Page("api/v1/sigs/<sig>/<name>"),
    "static": Page("static/"),
    "plotly-js": Page("static/plotly-<version>.min.js"),
}


class Published(Protocol):
    """A published site has addresses of its own; see `sigtrack.publishing`."""

    @property
    def shows_whole(self) -> bool: ...
    def address(self, page: str, options: Mapping[str, object], anchor: str) -> str: ...
    def absolute(self, address: str) -> str: ...
    def moved(self, url: str) -> str: ...


_published: ContextVar[Published | None] = ContextVar("published", default=None)


def published() -> Published | None:
    """Return the published site that links lead to just now, if they lead to no server."""
    return _published.get()


@contextmanager
def publishing(site: Published) -> Iterator[None]:
    token = _published.set(site)
    try:
        yield
    finally:
        _published.reset(token)


def address(page: str, options: Mapping[str, object], anchor: str = "") -> str:
    """Return a page's address, which is empty if a published site has no such page."""
    site = _published.get()
    return site.address(page, options, anchor) if site else served_address(page, options, anchor)


def absolute(address: str) -> str:
    """Return an address as a URL, for a message, a feed or text to paste."""
    site = _published.get()
    return site.absolute(address) if site else site_url() + address


def served_address(page: str, options: Mapping[str, object], anchor: str = "") -> str:
    """Return its address on a server. The options fill the path, and the rest the query."""
    known = PAGES[page]
    path = known.pattern.format(*[_in_path(str(options[key])) for key in known.parts])
    query = "&".join(
        [
            _in_query(key, text)
            for key, value in options.items()
            if value is not None and key not in known.parts and (text := str(value))
        ]
    )
    return f"{path}{query and '?'}{query}{anchor and '#'}{anchor}"


@lru_cache(maxsize=4096)  # a page has hundreds of links, and they share most of their options
def _in_query(key: str, text: str) -> str:
    return urlencode({key: text}, safe=":/")


@lru_cache(maxsize=4096)
def _in_path(text: str) -> str:
    return quote(text, safe=":")


@dataclass(frozen=True)
class Links:
    """Make the addresses of the links on one page, which carry its options along."""

    page: str = "home"
    parts: Mapping[str, object] = field(default_factory=dict)  # of its path, and its SIG
    options: Mapping[str, str] = field(default_factory=dict)
    is_in_subproject: bool = False  # if so, a link leaves it only by saying `repo=None`

    def to(self, page: str, /, anchor: str = "", **options: object) -> str:
        """Lead to a page, with those of the options here that it keeps."""
        return self.keeping(PAGES[page].keeps, page, anchor, **options)

    def here(self, page: str = "", /, anchor: str = "", **changes: object) -> str:
        """Lead to this page or to another, with all the options here. None removes one."""
        return self.keeping(self.options, page, anchor, **changes)

    def keeping(
        self, kept: Collection[str], page: str = "", /, anchor: str = "", **options: object
    ) -> str:
        """Lead to this page or to another, with only the options here that are `kept`."""
        page = page or self.page
        held = self.options
        if self.is_in_subproject:
            kept = (*kept, *PAGES[page].in_subproject)
        if "then" in held and "then" not in kept:
            # Notes show as they are now, and remember the date for the pages after them.
            held = {"as_of": held["then"], **held}
        carried = {key: held[key] for key in kept if key in held}
        parts = {key: self.parts[key] for key in PAGES[page].parts if key in self.parts}
        return address(page, {**carried, **parts, **options}, anchor)

    def to_item(self, item: Ref) -> str:
        owner, _, name = item.repo.partition("/")
        return self.to("item", owner=owner, name=name, number=item.number)
