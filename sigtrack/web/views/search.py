from dataclasses import dataclass, replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from sigtrack import clock
from sigtrack.addresses import Links
from sigtrack.domain.items import Ref
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.search import MOST_FOUND, Found, Hit, HitKind, find
from sigtrack.reports.tables import Column, Table
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import paged
from sigtrack.web.templatetags.links import item_name, repo_name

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
        return redirect(_result(hit, context.links).url)
    results = _results(found, context.links)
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
    results = _results(found, context.links)
    return context.render("search/_suggestions.html", report=found, results=results)


def _look(request: HttpRequest, most: int) -> tuple[PageContext, Found]:
    now = clock.now()
    # Here `q` is more than a filter, so the scope must not read it.
    context = PageContext(
        request, now, resolve_scope(None, {"as_of": request.GET.get("as_of")}, now)
    )
    return context, find(request.GET.get("q", ""), context.scope, most)


def _results(found: Found, links: Links) -> list[SearchResult]:
    is_mixed = any(hit.kind is HitKind.KEP and hit.repo for hit in found.hits)
    return [_result(hit, links, names_project=is_mixed) for hit in found.hits]


def _result(hit: Hit, links: Links, *, names_project: bool = False) -> SearchResult:
    if isinstance(hit.key, Ref):
        return SearchResult(hit, item_name(hit.key), links.to_item(hit.key))
    if hit.kind is HitKind.KEP:
        project = f"{repo_name(hit.repo) if hit.repo else 'Kubernetes'} " * names_project
        url = links.to("kep", number=hit.key, repo=hit.repo)
        return SearchResult(hit, f"{project}KEP-{hit.key}", url)
    if hit.kind is HitKind.PERSON:
        return SearchResult(hit, "Person", links.to("person", login=hit.key))
    name = "SIG" if hit.kind is HitKind.SIG else "Subproject"
    return SearchResult(hit, name, links.keeping(["as_of"], "meeting", sig=hit.key, repo=hit.repo))
