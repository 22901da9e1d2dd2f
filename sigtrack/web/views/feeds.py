"""Serve Atom feeds: what has come to need a person, and what a SIG has been told."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from pydantic import ValidationError

from sigtrack import clock
from sigtrack.addresses import absolute, published
from sigtrack.catalog import OPTIONS
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import parse_login
from sigtrack.domain.times import format_instant
from sigtrack.exports.cells import text_of
from sigtrack.notify.message import Message
from sigtrack.notify.wording import url
from sigtrack.reports.reviews.person import news_for
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.triage.rows import short_name
from sigtrack.store import notices
from sigtrack.web.caching import page
from sigtrack.web.templatetags.links import outward


class _Entry(NamedTuple):
    key: str
    title: str
    html: str
    url: str
    at: datetime


@page
def person(request: HttpRequest, login: str) -> HttpResponse:
    _refuse_options(request)
    login = parse_login(login)
    key, link = f"person:{login.lower()}", url("person", login=login)
    entries = (
        _Entry(
            f"{key}:{row.repo}/{row.number}:{format_instant(at)}",
            f"{short_name(row.repo, row.number)} {row.title}",
            escape(f"{row.reason}.{f' Size {row.size}.' if row.size else ''}"),
            absolute(outward(row.url)) if settings.SIGTRACK.demo else row.url,
            at,
        )
        for at, row in news_for(login, resolve_scope(None, {}, clock.now()))
    )
    return _atom(key, f"Waiting on {login}", link, url("person-feed", login=login), entries)


@page
def sig(request: HttpRequest, sig: str) -> HttpResponse:
    _refuse_options(request)
    group = resolve_scope(sig, {}, clock.now()).sig
    entries = (
        _Entry(
            notice.key,
            message.header,
            render_to_string("meeting/_message.html", {"message": message}),
            message.page.url or "",
            notice.at,
        )
        for notice in notices.newest(group.name)
        for message in _readable(notice.message)
    )
    link, own = (url(name, sig=group.name) for name in ("meeting", "sig-feed"))
    return _atom(f"sig:{group.name}", f"{group.full_title}: digests and alerts", link, own, entries)


def _refuse_options(request: HttpRequest) -> None:
    """Only the reports' options are refused, since some readers add parameters of their own."""
    if given := [key for key in OPTIONS if request.GET.get(key)]:
        raise InputError(f"A feed takes no options. Take {', '.join(given)} out of its address.")


def _readable(stored: object) -> Iterator[Message]:
    """Yield the message, unless an archive brought something else in its place."""
    with suppress(ValidationError):
        message = Message.from_json(stored)
        yield message.relinked(site.moved) if (site := published()) else message


def _atom(key: str, title: str, link: str, own: str, entries: Iterable[_Entry]) -> HttpResponse:
    invented = "(Invented demo data) " if settings.SIGTRACK.demo else ""
    feed = Atom1Feed(
        text_of(invented + title),
        link,
        "",
        author_name="sigtrack",
        feed_url=own,
        feed_guid=_id(key),
    )
    for entry in entries:
        feed.add_item(
            text_of(entry.title),
            entry.url,
            text_of(entry.html),
            unique_id=_id(entry.key),
            pubdate=entry.at,
            updateddate=entry.at,
        )
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type)


def _id(key: str) -> str:
    """An id names no host, so that moving the site repeats nothing in a reader."""
    return f"urn:sigtrack:{quote(key, safe=':/')}"
