"""Where links and forms lead."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlencode

from django import template
from django.conf import settings
from django.http import QueryDict
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import slugify

from sigtrack.catalog import type_of
from sigtrack.domain.fields import LOGIN
from sigtrack.domain.items import GITHUB_URL, Ref
from sigtrack.domain.wording import first_few
from sigtrack.exports.cells import text_of, url_of
from sigtrack.reports.base import Report
from sigtrack.reports.ci.drafts import draft_of
from sigtrack.reports.ci.failures import Failure
from sigtrack.reports.entries.listing import EntryRow
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.tables import Column
from sigtrack.reports.triage.rows import short_name

register = template.Library()

_PLOTLY_VERSION = version("plotly")
_ITEM_URL = re.compile(rf"{GITHUB_URL}/([^/]+/[^/]+)/(?:issues|pull)/(\d+)")


@register.filter
def item_page(item: Ref) -> str:
    return reverse("item", args=[*item.repo.split("/"), item.number])


@register.simple_tag
def kep_page(row: KepRow, query: str) -> str:
    """Of anything with a KEP's `number` and `folder`."""
    own = f"{'&' if query else '?'}folder={quote(row.folder)}" if row.folder else ""
    return f"{reverse('kep', args=[row.number])}{query}{own}"


@register.simple_tag(takes_context=True)
def notes_page(context: template.RequestContext, sig: str, meeting: str | None, day: date) -> str:
    query = {"meeting": meeting, "day": day, "as_of": context.request.GET.get("as_of")}
    return f"{reverse('notes', args=[sig])}?{urlencode({k: v for k, v in query.items() if v})}"


@register.filter
def where_shown(row: EntryRow, when: str) -> str:
    """Return the address of the page on which an entry has its effect."""
    said, query = dict(row.entry.content), QueryDict(when.removeprefix("?")).dict()
    query |= {name: str(said[name]) for name in ("release", "meeting") if said.get(name)}
    if "kep" in said:
        return reverse("kep", args=[said["kep"]], query=query)
    if "repo" in said:
        return reverse("item", args=[*said["repo"].split("/"), said["number"]], query=query)
    if said["kind"] == "soft_freeze":
        return reverse("keps", args=[said["sig"]], query=query, fragment="deadlines")
    return reverse("retro" if said.get("release") else "meeting", args=[said["sig"]], query=query)


@register.filter
def filing_url(row: Failure, sig: str) -> str:
    return draft_of(row, sig).url


@register.filter
def item_name(item: Ref) -> str:
    return short_name(item.repo, item.number)


@register.filter
def repo_name(repo: str) -> str:
    return repo.partition("/")[2]


@register.filter
def repo_names(repos: Sequence[str]) -> str:
    """On one line. The menu beside it has them all."""
    if len(repos) <= 3:
        return ", ".join(repos)
    main_first = sorted(repos, key=lambda repo: repo not in settings.SIGTRACK.kubernetes.repos)
    return f"{len(repos)} repositories: {first_few([repo_name(x) for x in main_first], 7)}"


@register.filter
def outward(url: str | None) -> str:
    """Where a link to the outside should lead. The demo's project is on no GitHub."""
    if not settings.SIGTRACK.demo:
        return url or ""
    found = _ITEM_URL.fullmatch(url or "")
    return item_page(Ref(found[1], int(found[2]))) if found else ""


@register.filter
def topic_link(url: str) -> str:
    """A person typed it, so on the demo too it leads where they meant, unless that is GitHub."""
    return outward(url) if url.startswith(GITHUB_URL) else url


@register.filter
def report_name(report: Report) -> str:
    return type_of(report).name


@register.filter
def report_title(report: Report) -> str:
    return type_of(report).title


@register.filter
def is_login(name: str) -> bool:
    """The local editor has no page."""
    return bool(LOGIN.fullmatch(name))


@register.simple_tag
def link(text: object, url: str | None) -> SafeString:
    target = outward(url)
    return format_html('<a href="{}">{}</a>', target, text) if target else format_html("{}", text)


@register.simple_tag
def cell(column: Column[Any], row: object) -> SafeString:
    value = column.value(row)
    return link(text_of(value), url_of(value))


@register.simple_tag
def next_step(row: KepRow, without: Collection[str] = ()) -> SafeString:
    """With each pull request as a link. It leaves out a doubt that the page states once."""
    text = "" if row.doubt in without else row.next_step
    pulls = {f"#{pull.number}": pull for pull in row.pull_requests}
    parts = (
        link(part, pulls[part].url) if part in pulls else part
        for part in re.split(r"((?<![\w/])#\d+)", text)
    )
    return format_html_join("", "{}", ((part,) for part in parts))


@register.simple_tag
def plotly_url() -> str:
    return reverse("plotly-js", args=[_PLOTLY_VERSION])


@register.simple_tag(takes_context=True)
def people(
    context: template.Context, logins: str | Sequence[str], otherwise: str = "nobody"
) -> str:
    """Each leads to what waits on them."""
    names = [logins] if isinstance(logins, str) else logins
    links = ((quote(login, safe=""), context.get("when", ""), login) for login in names or ())
    return format_html_join(", ", '<a href="/people/{}/{}">{}</a>', links) or otherwise


@register.simple_tag(takes_context=True)
def sort_heading(
    context: template.RequestContext,
    text: str,
    by: str = "",
    css: str = "",
    anchor: str = "",
    alone: bool = False,
) -> SafeString:
    """A header that sorts by the column of its own name, or by the one whose key is `by`.

    With `alone`, it opens the list called `anchor` by itself, as one that is cut short needs.
    """
    query, key = context.request.GET.copy(), by or slugify(text)
    order = {key: "ascending", f"-{key}": "descending"}.get(query.get("sort", ""), "none")
    query["sort"] = f"-{key}" if order == "ascending" else key
    query.pop("page", None)
    if alone:
        query["list"] = anchor
    target = f"?{query.urlencode(safe=':')}{'#' if anchor else ''}{anchor}"
    heading = '<th class="{}" aria-sort="{}"><a href="{}" rel="nofollow">{}</a></th>'
    return format_html(heading, css, order, target, text)


@register.simple_tag(takes_context=True)
def keep(context: template.RequestContext, *names: str) -> SafeString:
    """Hidden fields through which a form keeps these parameters of the page."""
    query = context.request.GET
    kept = ((name, query[name]) for name in names if query.get(name))
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', kept)
