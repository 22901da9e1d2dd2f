"""Ask the views for every page of an edition, and write each to its file."""

import json
import re
import shutil
from collections.abc import Callable, Collection
from datetime import datetime
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.urls import resolve

from sigtrack import clock
from sigtrack.addresses import served_address
from sigtrack.domain.errors import InputError
from sigtrack.publishing.contents import Place
from sigtrack.publishing.edition import SEARCH_INDEX, linking_to
from sigtrack.store.cache import memoizing

# People's text is escaped in a page, so these match only our own markup.
_TITLE = re.compile(r"<title>(.*?) · sigtrack</title>", re.DOTALL)
_LINK = re.compile(r'<a(\s[^>]*?)href="(?:\.\.?/)*([^"#]*)[^"]*"([^>]*)>(.*?)</a>', re.DOTALL)
_INDENT = re.compile(r"(<pre\b.*?</pre>)|\n\s+", re.DOTALL)  # a quarter of most pages
_IS_A_CONTROL = re.compile(r'class="[^"]*\b(?:button|more)\b')
_NEEDS_A_LINK = re.compile(r'\s(?:aria-[a-z]+|data-open|rel|download)(?:="[^"]*")?')
_SEARCHED = ("item", "kep", "person", "meeting")


def write_site(
    folder: Path, url: str, now: datetime, on_page: Callable[[str], object] = lambda _: None
) -> None:
    pages, missing, index = [], set(), []
    with clock.stopped(now), memoizing(), linking_to(url, now) as edition:
        for place in edition.pages():
            on_page(place.path)
            if (content := _content(place)) is None:
                missing.add(place.path)
                continue
            file = folder / place.path
            if not place.path.rpartition("/")[2]:
                pages.append(file := file / "index.html")
                index += _search_entry(place, content)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        pages.append(_write_not_found(folder))
    # Only now is it known which links lead nowhere, such as to an item that was never read.
    for file in pages:
        html = _INDENT.sub(lambda x: x[1] or "\n", file.read_text("utf-8"))
        file.write_text(_without_dead_links(html, missing), "utf-8")
    (folder / SEARCH_INDEX).write_text(json.dumps(sorted(index, reverse=True)))
    for source in settings.STATICFILES_DIRS:
        shutil.copytree(
            source, folder / "static", dirs_exist_ok=True, copy_function=shutil.copyfile
        )


def _content(place: Place) -> bytes | None:
    """Return what a reader who is not signed in is sent, or None if there is no such page."""
    request = _request(served_address(place.page, place.options))
    request.resolver_match = match = resolve(request.path)
    try:
        response: HttpResponse = match.func(request, **match.kwargs)
    except InputError:
        return None
    if response.status_code == 302:
        return render_to_string("published/forward.html", {"to": response["Location"]}).encode()
    return response.content if response.status_code == 200 else None


def _request(address: str) -> HttpRequest:
    request, parts = HttpRequest(), urlsplit(address)
    request.method, request.user = "GET", AnonymousUser()
    request.path = request.path_info = unquote(parts.path)
    request.GET = QueryDict(parts.query)
    return request


def _search_entry(place: Place, content: bytes) -> list[tuple[str, str]]:
    is_plain = place.options.keys() <= {"sig", "repo", "owner", "name", "number", "login"}
    if "sig" in place.options and place.options.get("repo") in settings.SIGTRACK.kubernetes.repos:
        return []  # it has its SIG's title
    title = _TITLE.search(content.decode()) if place.page in _SEARCHED and is_plain else None
    return [(place.path, " ".join(unescape(title[1]).split()))] if title else []


def _write_not_found(folder: Path) -> Path:
    message = "There is no page at this address. This site holds only what is open or recent."
    html = render_to_string("error.html", {"message": message, "status": 404}, _request("/"))
    (file := folder / "404.html").write_text(html, "utf-8")
    return file


def _without_dead_links(html: str, missing: Collection[str]) -> str:
    """Keep a dead link's text, but take a dead control away."""

    def mend(link: re.Match[str]) -> str:
        if 'href=""' not in link[0][: link.start(4) - link.start()] and link[2] not in missing:
            return link[0]
        attributes = _NEEDS_A_LINK.sub("", f"{link[1]} {link[3]}").rstrip()
        return "" if _IS_A_CONTROL.search(attributes) else f"<a{attributes}>{link[4]}</a>"

    return _LINK.sub(mend, html)
