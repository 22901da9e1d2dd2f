from dataclasses import dataclass, replace
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from sigtrack import clock
from sigtrack.domain.items import Ref
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.search import MOST_FOUND, Found, Hit, HitKind, find
from sigtrack.reports.tables import Column, Table
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import paged
from sigtrack.web.templatetags.links import item_name, item_page

_MOST_SUGGESTED = 10
_PAGE_ROWS = 50


@dataclass(frozen=True)
class SearchResult:
    hit: Hit
    name: str
    url: str


_COLUMNS: tuple[Column[SearchResult], ...] = (
    Column("What", lambda result: result.name),
    Column("Title", lambda result: result.hit.title),
    Column("About", lambda result: result.hit.about),
)


@page
def search(request: HttpRequest) -> HttpResponse:
    context, found = _look(request, MOST_FOUND)
    if hit := found.only_meaning:
        return redirect(_result(hit, context.when).url)
    results = [_result(hit, context.when) for hit in found.hits]
    shown = paged(Table("results", "results", _COLUMNS, results), request, _PAGE_ROWS)
    return replace(context, filter_mistake=found.mistake).render(
        "search/search.html",
        report=found,
        results=shown.page,
        table=shown,
        most=MOST_FOUND,
    )


@page
def suggestions(request: HttpRequest) -> HttpResponse:
    context, found = _look(request, _MOST_SUGGESTED)
    results = [_result(hit, context.when) for hit in found.hits]
    return context.render("search/_suggestions.html", report=found, results=results)


def _look(request: HttpRequest, most: int) -> tuple[PageContext, Found]:
    now = clock.now()
    # Here `q` is more than a filter, so the scope must not read it.
    context = PageContext(
        request, now, resolve_scope(None, {"as_of": request.GET.get("as_of")}, now)
    )
    return context, find(request.GET.get("q", ""), context.scope, most)


def _result(hit: Hit, when: str) -> SearchResult:
    if isinstance(hit.key, Ref):
        return SearchResult(hit, item_name(hit.key), item_page(hit.key) + when)
    name, route = {
        HitKind.KEP: (f"KEP-{hit.key}", "kep"),
        HitKind.PERSON: ("Person", "person"),
        HitKind.SIG: ("SIG", "meeting"),
        HitKind.SUBPROJECT: ("Subproject", "meeting"),
    }[hit.kind]
    if hit.repo:
        when += ("&" if when else "?") + urlencode({"repo": hit.repo}, safe="/")
    return SearchResult(hit, name, reverse(route, args=[hit.key]) + when)
