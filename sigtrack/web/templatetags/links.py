"""These tags say where links and forms lead."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from importlib.metadata import version
from typing import Any

from django import template
from django.conf import settings
from django.utils.safestring import SafeString

from sigtrack.addresses import Links
from sigtrack.catalog import type_of
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.fields import LOGIN
from sigtrack.domain.items import GITHUB_URL, Ref
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import first_few
from sigtrack.reports.base import Report
from sigtrack.reports.ci.drafts import draft_of
from sigtrack.reports.ci.failures import Failure
from sigtrack.reports.entries.listing import EntryRow
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.rows import short_name
from sigtrack.web.menus import MenuItem
from sigtrack.web.templatetags import html, joined

register = template.Library()

_FORMATS = {
    "Markdown": "md",
    "Excel": "xlsx",
    "CSV": "csv",
    "HTML": "html",
    "Text": "text",
    "JSON": "json",
}
_PLOTLY_VERSION = version("plotly")
_ITEM_URL = re.compile(rf"{GITHUB_URL}/([^/]+/[^/]+)/(?:issues|pull)/(\d+)")


def links_of(context: template.Context) -> Links:
    """Return the page's links. An error's page has no options for its links to keep."""
    links: Links = context.get("links") or Links()
    return links


@register.simple_tag(takes_context=True)
def to(context: template.Context, target: str, keep: str | None = None, **options: Any) -> str:
    """Lead to a page, with the options here that it keeps, or else with those named in `keep`."""
    if keep is None:
        return links_of(context).to(target, **options)
    return links_of(context).keeping(keep.split(), target, **options)


@register.simple_tag(takes_context=True)
def here(context: template.Context, target: str = "", **changes: Any) -> str:
    """Lead to this page or to another, with all the options here. None removes one."""
    return links_of(context).here(target, **changes)


@register.simple_tag(takes_context=True)
def item_page(context: template.Context, item: Ref) -> str:
    return links_of(context).to_item(item)


@register.simple_tag(takes_context=True)
def kep_page(context: template.Context, row: KepRow, **options: Any) -> str:
    """Lead to the page of anything that has a KEP's `number` and `folder`."""
    if subproject := getattr(row, "subproject", None):
        options["repo"] = subproject
    return to(context, "kep", number=row.number, **options, folder=row.folder)


@register.simple_tag(takes_context=True)
def notes_page(context: template.Context, sig: str, meeting: str | None, day: date) -> str:
    scope: Scope = context["scope"]
    if sig != scope.sig.name or meeting not in scope.meeting_keys:
        return to(context, "notes", "as_of then", sig=sig, repo=None, meeting=meeting, day=day)
    # Another subproject's meeting has other releases and repositories.
    is_alike = scope.subproject or meeting == scope.meeting.key
    kept = (
        "release as_of repo then" if is_alike and links_of(context).page != "kep" else "as_of then"
    )
    return to(context, "notes", kept, meeting=scope.meeting_option(meeting), day=day)


@register.filter
def meeting_option(scope: Scope, key: str | None) -> str | None:
    return scope.meeting_option(key)


@register.simple_tag(takes_context=True)
def where_shown(context: template.Context, row: EntryRow) -> str:
    """Return the address of the page on which an entry has its effect."""
    said = dict(row.entry.content)
    options = {"release": said.get("release"), "meeting": row.meeting}
    if "kep" in said:
        return to(context, "kep", number=said["kep"], **options)
    if "number" in said:
        return item_page(context, Ref(said["repo"], said["number"]))
    if said["kind"] == "availability":
        return to(context, "person", login=said["login"])
    if said["kind"] == "release_plan":
        return to(context, "burndown", "as_of", repo=said["repo"], **options)
    if said["kind"] == "soft_freeze":
        return to(
            context, "keps", "as_of", sig=said["sig"], repo=None, anchor="deadlines", **options
        )
    if said.get("release"):
        return to(context, "retro", "as_of", sig=said["sig"], repo=said.get("repo"), **options)
    scope: Scope = context["scope"]
    key = scope.meeting.own_key(row.meeting)
    if scope.subproject and said["sig"] == scope.sig.name and key in scope.meeting_keys:
        return to(context, "meeting", "as_of", meeting=scope.meeting_option(key))
    return to(context, "meeting", "as_of", sig=said["sig"], repo=None, **options)


@register.simple_tag(takes_context=True)
def exports(context: template.Context, report: Report) -> dict[str, str]:
    """Return the report's address in each format, under the page's own filters."""
    kind, links = type_of(report), links_of(context)
    named = {"kep": getattr(report, "number", None), "person": getattr(report, "login", None)}
    options = {"name": kind.name} | {key: value for key, value in named.items() if value}
    kept = [key for key in links.options if key in (*kind.options, "list", "sort")]
    urls = {
        name: links.keeping(kept, "api-report", format=x, **options) for name, x in _FORMATS.items()
    }
    return {name: url for name, url in urls.items() if url}


@register.filter
def anchors(items: Iterable[MenuItem], current: str) -> SafeString:
    """Draw a menu's links. The current one has `current` as its aria-current."""
    nested, marked = ' class="nested"', html(' aria-current="{}"', current)
    return joined(
        html(f'<a href="{{}}"{nested * x.is_nested}{marked * x.is_current}>{{}}</a>', x.url, x.text)
        for x in items
        if x.url
    )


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
    """Name the repositories on one line. The menu beside it has them all."""
    if len(repos) <= 3:
        return ", ".join(repos)
    main_first = sorted(repos, key=lambda repo: repo not in settings.SIGTRACK.kubernetes.repos)
    return f"{len(repos)} repositories: {first_few([repo_name(x) for x in main_first], 7)}"


@register.filter
def outward(url: str | None) -> str:
    """Return where a link to the outside should lead. The demo's project is on no GitHub."""
    if not settings.SIGTRACK.demo:
        return url or ""
    found = _ITEM_URL.fullmatch(url or "")
    return Links().to_item(Ref(found[1], int(found[2]))) if found else ""


@register.filter
def topic_link(url: str) -> str:
    """A person typed it, so on the demo too it leads where they meant, unless that is GitHub."""
    return outward(url) if url.startswith(GITHUB_URL) else url


@register.filter
def report_title(report: Report) -> str:
    return type_of(report).title


@register.filter
def is_login(name: str) -> bool:
    """The local editor has no page."""
    return bool(LOGIN.fullmatch(name))


@register.simple_tag
def link(text: object, url: str | None) -> SafeString:
    target = url and outward(url)
    return html('<a href="{}">{}</a>', target, text) if target else html("{}", text)


@register.filter
def evidence(facts: Iterable[Evidence]) -> SafeString:
    items = (
        html(
            "<li>{} {}</li>",
            link(fact.text, fact.url),
            html('<span class="muted">{}</span>', format_day(fact.at)) if fact.at else "",
        )
        for fact in facts
    )
    return html('<ul class="evidence">{}</ul>', joined(items))


@register.simple_tag(takes_context=True)
def kep_numbers(context: template.Context, numbers: Iterable[int]) -> SafeString:
    """Link each number to its KEP's page, in the release that is shown."""
    links, release = links_of(context), context["scope"].release
    pages = ((links.to("kep", number=x, release=release), x) for x in numbers)
    return joined((html('<a href="{}">{}</a>', *page) for page in pages), ", ")


@register.simple_tag(takes_context=True)
def item_numbers(context: template.Context, numbers: Iterable[int]) -> SafeString:
    """Link each number to its page, as an item of the subproject that is shown."""
    pages = ((item_page(context, Ref(context["scope"].subproject, x)), x) for x in numbers)
    return joined((html('<a href="{}">#{}</a>', *page) for page in pages), ", ")


@register.simple_tag
def next_step(row: KepRow, without: Collection[str] = ()) -> SafeString:
    """Say the next step, linking its pull requests. Leave out a doubt that the page states once."""
    text = "" if row.doubt in without else row.next_step
    pulls = {f"#{pull.number}": pull for pull in row.pull_requests}
    parts = (
        link(part, pulls[part].url) if part in pulls else part
        for part in re.split(r"((?<![\w/])#\d+)", text)
    )
    return joined(parts)


@register.simple_tag
def plotly_url() -> str:
    return Links().to("plotly-js", version=_PLOTLY_VERSION)


@register.simple_tag(takes_context=True)
def people(
    context: template.Context, logins: str | Sequence[str], otherwise: str = "nobody"
) -> str:
    """Link each login to what waits on that person."""
    names = [logins] if isinstance(logins, str) else logins
    links = links_of(context)
    pages = (html('<a href="{}">{}</a>', links.to("person", login=x), x) for x in names or ())
    return joined(pages, ", ") or otherwise


@register.simple_tag(takes_context=True)
def keep(context: template.RequestContext, *names: str) -> SafeString:
    """Draw the hidden fields through which a form keeps these parameters of the page."""
    query = context.request.GET.dict()
    if subproject := links_of(context).is_in_subproject and context["scope"].subproject:
        query["repo"], names = subproject, tuple(dict.fromkeys((*names, "repo")))
    field = '<input type="hidden" name="{}" value="{}">'
    return joined(html(field, name, query[name]) for name in names if query.get(name))
