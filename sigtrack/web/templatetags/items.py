"""These tags draw the cells of an item's row. A page has hundreds, so they are not templates."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django import template
from django.utils.safestring import SafeString

from sigtrack.domain.items import Ref
from sigtrack.domain.times import format_instant
from sigtrack.domain.wording import first_few
from sigtrack.reports.reviews.work import WorkRow
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.web.templatetags import html, joined
from sigtrack.web.templatetags.links import (
    item_name,
    item_page,
    links_of,
    outward,
    people,
    repo_name,
)
from sigtrack.web.templatetags.marks import badge, commands
from sigtrack.web.templatetags.text import age, day

register = template.Library()


@register.simple_tag(takes_context=True)
def item_ref(context: template.Context, item: Ref) -> SafeString:
    """Link a pull request's or an issue's number to its page, above its repository."""
    name = item_name(item)
    is_implied = name.startswith("#") or item.repo == context["scope"].subproject
    repo = "" if is_implied else html("<small>{}</small>", repo_name(item.repo))
    anchor = '<a href="{}" aria-label="{}">#{}</a>{}'
    return html(anchor, item_page(context, item), name, item.number, repo)


@register.simple_tag(takes_context=True)
def item_title(context: template.Context, row: ItemRow, mark: str = "") -> SafeString:
    return html(
        '<span class="one-line">{}{}{}<a data-open href="{}">{}</a></span> '
        '<small class="one-line">{}</small>',
        mark,
        html('<span class="badge bad">Blocker</span> ' * row.release_blocker),
        html('<span class="badge busy">From another SIG</span> ' * row.new_to_sig),
        outward(row.url),
        row.title,
        joined(_below_the_title(context, row), " · "),
    )


@register.simple_tag(takes_context=True)
def work_title(context: template.Context, row: WorkRow) -> SafeString:
    """Without `since`, the browser shows the mark if the reader's last look lacked the row."""
    if row.is_new:
        return item_title(context, row, html('<span class="badge busy">New</span> '))
    mark = '<span class="badge busy" data-came="{} {}" hidden>New</span> '
    return item_title(
        context, row, html(mark, row.ref, format_instant(row.came_at)) if row.came_at else ""
    )


def _below_the_title(context: template.Context, row: ItemRow) -> Iterator[str]:
    links = links_of(context)
    yield row.author or "ghost"
    if row.milestone:
        yield row.milestone
    if row.kep:
        whose = "Kubernetes " if row.subproject_kep or context["scope"].subproject else ""
        yield html('<a href="{}">{}KEP-{}</a>', links.to("kep", number=row.kep), whose, row.kep)
    if number := row.subproject_kep:
        page = links.to("kep", number=number, repo=row.repo)
        yield html('<a href="{}">{} KEP-{}</a>', page, repo_name(row.repo), number)
    if row.checks == "failure" and row.lane and row.lane != "approved":
        jobs = row.failing_jobs
        text = f"failing: {first_few(jobs, 1)}" if jobs else "checks failing"
        yield html('<span class="bad">{}</span>', text)
    if other := (context.get("duplicates") or {}).get(row.ref):
        text = f"may repeat {item_name(other)}{' (closed)' * (other.state != 'open')}"
        yield html('<a class="warn" href="{}">{}</a>', item_page(context, other), text)


@register.simple_tag(takes_context=True)
def whose_turn(context: template.Context, row: ItemRow) -> SafeString:
    if not row.lane:
        return html("{} <small>{}</small>", badge(row.state), day(row.closed_at))
    asked = [x.login for x in row.asked if x.login not in map(str.lower, row.waiting_on)]
    return html(
        '<span class="one-line">{}</span> {}',
        people(context, row.waiting_on, row.turn or "nobody"),
        html('<small class="one-line">asked: {}</small>', people(context, asked)) if asked else "",
    )


@register.simple_tag(takes_context=True)
def waited(context: template.Context, row: ItemRow) -> SafeString:
    is_a_guess = row.estimated and not context["all_estimated"]
    doubt = html(" <small>estimated</small>" * is_a_guess)
    return html("{}{}", age(row.waiting_since, context["as_of"]), doubt) if row.lane else html("")


@register.filter
def why(row: ItemRow, as_of: datetime) -> SafeString:
    if not (row.lane or row.reason):
        return SafeString()
    quiet = html(" <small>{}</small>", _last_word(row, as_of)) if row.lane else ""
    return html('<div class="two-lines">{}{}</div>', row.reason, quiet)


def _last_word(row: ItemRow, as_of: datetime) -> str:
    """Say which side acted last, and when."""
    author, others = row.author_active_at or row.created_at, row.others_active_at
    if row.estimated and not (row.author_active_at or others):
        return "Who spoke last is unknown"
    if others is None:
        return f"No reply yet; the author last acted {age(author, as_of)} ago"
    who, at = ("Someone else", others) if others > author else ("The author", author)
    return f"{who} acted last, {age(at, as_of)} ago"


@register.filter
def what_next(row: ItemRow) -> SafeString:
    if row.command or row.choices:
        return commands(row)
    return html('<span class="muted">{}</span>', row.next_step) if row.next_step else SafeString()


@register.filter
def details(row: ItemRow) -> str:
    return (
        f"Opened {day(row.created_at)}. Assigned to {', '.join(row.assignees) or 'nobody'}. "
        f"Labels: {', '.join(row.labels) or 'none'}."
    )


@register.filter
def all_estimated(rows: Iterable[ItemRow]) -> bool:
    return all(row.estimated for row in rows)
