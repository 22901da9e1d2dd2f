"""How values read on a page. Every template has these without loading them."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from importlib.metadata import version
from urllib.parse import quote

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from sigtrack.domain.items import GITHUB_URL, Ref
from sigtrack.domain.keps.checklist.check import Standing
from sigtrack.domain.keps.checklist.readiness import Checklist
from sigtrack.domain.statistics import Percentile
from sigtrack.domain.times import format_anywhere, format_day, format_instant, format_moment
from sigtrack.domain.weekly import Cell
from sigtrack.reports.meeting import Total
from sigtrack.reports.rows import ItemRow
from sigtrack.reports.weekly import WeeklyReport

register = template.Library()

_ITEM_URL = re.compile(rf"{GITHUB_URL}/([^/]+/[^/]+)/(?:issues|pull)/(\d+)")
_UNITS = {"y": 365 * 86_400, "d": 86_400, "h": 3_600, "min": 60}
_TONES = {
    "good": "shipped approved merged current success met tracked",
    "warn": "pending retrying rate_limited no_token waiting unassigned changes_requested warning",
    "bad": "missed rejected failed failure unmet at_risk not_requested alarm",
    "busy": "syncing open in_review",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}

register.filter("iso", format_instant)
register.filter("anywhere", format_anywhere)


@register.filter
def day(value: date | None) -> str:
    return format_day(value) if value else "unknown"


@register.filter
def moment(value: datetime | None) -> str:
    return format_moment(value) if value else "unknown"


@register.filter
def age(then: datetime | None, as_of: datetime) -> str:
    """In its largest unit. Days run on to two years, since "1 y" would hide too much."""
    if then is None:
        return "unknown"
    seconds = abs(as_of - then).total_seconds()
    for unit, length in _UNITS.items():
        if seconds >= length * (2 if unit == "y" else 1):
            return f"{seconds // length:.0f}\N{NO-BREAK SPACE}{unit}"
    return "<1\N{NO-BREAK SPACE}min"


@register.filter
def silence(row: ItemRow, as_of: datetime) -> str:
    """The author's apart from everyone else's."""
    if row.estimated and not (row.author_active_at or row.others_active_at):
        return "Who spoke last is unknown"
    author = f"Author quiet {age(row.author_active_at or row.created_at, as_of)}"
    others = row.others_active_at
    return f"{author}, others {age(others, as_of)}" if others else f"{author}, no reply yet"


@register.filter
def countdown(then: datetime, as_of: datetime) -> str:
    left = then - as_of
    for unit, length in (("days", timedelta(days=1)), ("hours", timedelta(hours=1))):
        if left >= 2 * length:
            return f"in {left // length} {unit}"
    return f"in {left // timedelta(minutes=1)} min" if left else "now"


@register.filter
def count(value: int | None) -> str:
    return "unknown" if value is None else f"{value:,}"


@register.filter
def signed(value: int) -> str:
    return f"{value:+,}".replace("-", "\N{MINUS SIGN}") if value else "no change"


@register.filter
def words(value: object) -> str:
    return str(value).replace("_", " ").capitalize()


@register.filter
def badge(state: object) -> SafeString:
    """A status in colour, always with its word."""
    tone = _TONE_OF.get(str(state), "plain")
    return format_html('<span class="badge {}">{}</span>', tone, words(state))


@register.filter
def mark(checklist: Checklist) -> SafeString:
    """A checklist in the width of a board's column."""
    if checklist.state is Standing.UNMET:
        left = sum(check.state is Standing.UNMET for check in checklist.checks)
        return format_html('<span class="mark unmet">{} left</span>', left)
    met = sum(check.state is Standing.MET for check in checklist.checks)
    doubt = f"{met}/{len(checklist.checks)} ?" if met else "?"
    sign = {Standing.MET: "✓", Standing.UNKNOWN: doubt}.get(checklist.state, "n/a")
    template = '<span class="mark {}" role="img" aria-label="{}">{}</span>'
    return format_html(template, checklist.state, words(checklist.state), sign)


@register.filter
def halves(week: WeeklyReport) -> list[tuple[str, list[tuple[Cell, object, str]]]]:
    """The weekly table as the meeting's notes have it."""
    groups = {"Incoming": (Cell.CREATED, Cell.UPDATED), "Completed": (Cell.CLOSED, Cell.MERGED)}
    return [
        (name, [(cell, week.cell(cell), week.searches[cell]) for cell in cells])
        for name, cells in groups.items()
    ]


@register.filter
def heights(trend: Sequence[Total]) -> list[tuple[Total, int]]:
    """Each with where the top of its bar is, in percent."""
    tallest = max((total.open for total in trend), default=0) or 1
    return [(total, round(100 - 100 * total.open / tallest)) for total in trend]


@register.filter
def item_page(item: Ref) -> str:
    return reverse("item", args=[*item.repo.split("/"), item.number])


@register.filter
def item_name(item: Ref) -> str:
    """The main repository goes without saying."""
    is_main = item.repo in settings.SIGTRACK.repos[:1]
    return f"{'' if is_main else item.repo.partition('/')[2]}#{item.number}"


@register.filter
def outward(url: str | None) -> str:
    """Where a link to the outside should lead. The demo's project is on no GitHub."""
    if not settings.SIGTRACK.demo:
        return url or ""
    found = _ITEM_URL.fullmatch(url or "")
    return item_page(Ref(found[1], int(found[2]))) if found else ""


@register.simple_tag
def link(text: object, url: str | None) -> SafeString:
    target = outward(url)
    return format_html('<a href="{}">{}</a>', target, text) if target else format_html("{}", text)


@register.simple_tag
def plotly_url() -> str:
    return reverse("plotly-js", args=[version("plotly")])


@register.simple_tag(takes_context=True)
def people(
    context: template.Context, logins: str | Sequence[str], otherwise: str = "nobody"
) -> str:
    """Each leads to what waits on them."""
    names = [logins] if isinstance(logins, str) else logins
    links = ((quote(login, safe=""), context.get("when", ""), login) for login in names or ())
    return format_html_join(", ", '<a href="/people/{}/{}">{}</a>', links) or otherwise


@register.filter
def days(value: Percentile | None) -> str:
    if value is None:
        return "unknown"
    return f"{'≥ ' if value.at_least else ''}{value.days:g}\N{NO-BREAK SPACE}d"


@register.simple_tag(takes_context=True)
def keep(context: template.RequestContext, *names: str) -> SafeString:
    """Hidden fields through which a form keeps these parameters of the page."""
    query = context.request.GET
    kept = ((name, query[name]) for name in names if query.get(name))
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', kept)


@register.simple_tag
def bar(known: int, doubtful: int, scale: int, total: int | None = None) -> SafeString:
    """Drawn in SVG, since the content security policy allows no inline style."""
    lengths = {
        "rest": scale if total is None else total,
        "doubtful": known + doubtful,
        "known": known,
    }
    rects = format_html_join(
        "",
        '<rect class="{}" width="{}%" height="100%" rx="3"/>',
        ((name, round(100 * length / (scale or 1), 1)) for name, length in lengths.items()),
    )
    return format_html('<svg class="bar" aria-hidden="true">{}</svg>', rects)
