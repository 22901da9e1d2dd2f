"""These tags draw the cells of an item's row. A page has hundreds, so they are not templates."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django import template
from django.utils.safestring import SafeString

from sigtrack.domain.items import Ref
from sigtrack.domain.wording import first_few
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
def item_title(context: template.Context, row: ItemRow) -> SafeString:
    return html(
        '<span class="one-line">{}{}<a data-open href="{}">{}</a></span> '
        '<small class="one-line">{}</small>',
        html('<span class="badge bad">Blocker</span> ' * row.release_blocker),
        html('<span class="badge busy">New to us</span> ' * row.new_to_sig),
        outward(row.url),
        row.title,
        joined(_below_the_title(context, row), " · "),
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
    return html(
        '<span class="one-line">{}</span> <small class="one-line">for {}{}</small>',
        people(context, row.waiting_on, row.turn or "nobody"),
        age(row.waiting_since, context["as_of"]),
        ", estimated" if row.estimated and not context["all_estimated"] else "",
    )


@register.filter
def why(row: ItemRow, as_of: datetime) -> SafeString:
    if not (row.lane or row.reason):
        return SafeString()
    quiet = html(" <small>{}</small>", _silence(row, as_of)) if row.lane else ""
    return html('<div class="two-lines">{}{}</div>', row.reason, quiet)


def _silence(row: ItemRow, as_of: datetime) -> str:
    """Say how long the author has been quiet, and how long everyone else."""
    if row.estimated and not (row.author_active_at or row.others_active_at):
        return "Who spoke last is unknown"
    author = f"Author quiet {age(row.author_active_at or row.created_at, as_of)}"
    others = row.others_active_at
    return f"{author}, others {age(others, as_of)}" if others else f"{author}, no reply yet"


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
