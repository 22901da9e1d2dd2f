from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from sigtrack import clock
from sigtrack.domain.items import Ref
from sigtrack.domain.search import parse_query
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.search import Hit, HitKind, find
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.templatetags.links import item_name, item_page

_MOST_SUGGESTED = 4
_MOST_LISTED = 25


@dataclass(frozen=True)
class SearchResult:
    hit: Hit
    name: str
    url: str


@page
def search(request: HttpRequest) -> HttpResponse:
    context, results = _look(request, _MOST_LISTED)
    exact = [result for result in results if result.hit.is_exact] or results
    if len(exact) == 1:
        return redirect(exact[0].url)
    return context.render("search/search.html", results=results, most=_MOST_LISTED)


@page
def suggestions(request: HttpRequest) -> HttpResponse:
    context, results = _look(request, _MOST_SUGGESTED)
    return context.render("search/_suggestions.html", results=results)


def _look(request: HttpRequest, most: int) -> tuple[PageContext, list[SearchResult]]:
    now = clock.now()
    # Here `q` is no filter, so the scope must not read it.
    context = PageContext(
        request, now, resolve_scope(None, {"as_of": request.GET.get("as_of")}, now)
    )
    hits = find(parse_query(request.GET.get("q", "")), context.scope, most)
    return context, [_result(hit, context.when) for hit in hits]


def _result(hit: Hit, when: str) -> SearchResult:
    if isinstance(hit.key, Ref):
        return SearchResult(hit, item_name(hit.key), item_page(hit.key) + when)
    name, route = {
        HitKind.KEP: (f"KEP-{hit.key}", "kep"),
        HitKind.PERSON: ("Person", "person"),
        HitKind.SIG: ("SIG", "meeting"),
    }[hit.kind]
    return SearchResult(hit, name, reverse(route, args=[hit.key]) + when)
