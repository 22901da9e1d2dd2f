"""These tags draw the cells of the rows about KEPs. As templates, they took a third of a page."""

from collections.abc import Iterator

from django import template
from django.utils.safestring import SafeString

from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.wording import spelled
from sigtrack.reports.keps.rows import KepRow, PullRow
from sigtrack.reports.triage.rows import short_name
from sigtrack.web.templatetags import html, joined
from sigtrack.web.templatetags.links import kep_page, link, next_step, outward
from sigtrack.web.templatetags.marks import badge, mark

register = template.Library()


@register.simple_tag(takes_context=True)
def kep_cells(context: template.Context, row: KepRow) -> SafeString:
    """Draw the cells of a row on the board."""
    box = '<label><input type="checkbox" data-kep="{0}"> {0}</label>'
    return html(
        '<td class="ref">{}</td> <td class="title"><a class="one-line" data-open href="{}">{}</a> '
        '<small class="one-line">{}</small></td> {} '
        '<td class="next"><div class="two-lines">{}</div></td> <td class="opener">'
        '<details><summary aria-label="More on KEP-{}">More</summary></details></td>',
        html(box, row.number) if context.get("editable") else row.number,
        kep_page(context, row, release=context["scope"].release),
        row.title,
        " · ".join(_below_the_title(context, row)),
        _standing(context, row),
        joined(_what_next(context, row), " "),
        row.number,
    )


def _below_the_title(context: template.Context, row: KepRow) -> Iterator[str]:
    yield spelled(row.stage or "stage unknown")
    if context.get("show_sig") or (context["scope"].sig.name == ALL_SIGS and not row.subproject):
        yield f"sig/{row.sig or 'unknown'}"
    if not (row.merged or context["report"].from_git_alone):
        yield "not merged yet"
    if row.wrangler:
        yield f"wrangler {row.wrangler}"
    if row.contact:
        yield f"contact {row.contact}"


def _standing(context: template.Context, row: KepRow) -> SafeString:
    if context.get("by_paperwork"):
        status = badge(row.status, row.status_label) if _is_known(context, row) else ""
        return html('<td data-label="Paperwork">{}</td> <td>{}</td>', mark(row.paperwork), status)
    is_its_own = row.deadline != context["report"].deadline
    deadline = html("<small>{}</small>", row.deadline.label) if is_its_own else ""
    return html(
        '<td>{}</td> <td data-label="{}">{}</td>',
        badge(row.status, row.status_label),
        "Checks" if row.subproject else row.deadline.label,
        " " if row.status == "moved" else joined([mark(row.checks), deadline]),
    )


def _is_known(context: template.Context, row: KepRow) -> bool:
    return row.status != "unknown" or context["report"].is_out


def _what_next(context: template.Context, row: KepRow) -> Iterator[str]:
    if row.overridden_by:
        yield html('<span class="muted">Set by {}:</span>', row.overridden_by)
    if not context.get("by_paperwork") or _is_known(context, row):
        yield next_step(row, without=context.get("common_doubts") or ())
    elif not row.warnings:
        yield row.paperwork_lacks
    if row.exception or row.warnings:
        yield html('<small class="warn">{}</small>', row.exception or row.warnings[0].text)
    elif row.is_unlikely:
        yield html('<small class="warn">{}</small>', row.merge_outlook)
    elif row.notes:
        yield html("<small>{}</small>", row.notes[-1].text)


@register.simple_tag
def pull_cells(pull: PullRow) -> SafeString:
    """Draw a pull request's kind, title and state, and why it is linked to its KEP."""
    name = short_name(pull.repo, pull.number)
    about = (name, pull.author, "" if pull.implements else "only cites the KEP")
    facts = [link(fact.text, fact.url) for fact in pull.evidence]
    return html(
        '<td class="ref">{}</td> <td class="title"><a data-open href="{}">{}</a> '
        "<small>{}</small></td> <td>{}</td> <td>{}</td>",
        "KEP" if pull.role == "kep" else spelled(pull.role),
        outward(pull.url),
        pull.title or "Not fetched",
        " · ".join(filter(None, about)),
        badge(pull.state or "unknown"),
        joined([*facts[:1], *(html("<small>{}</small>", each) for each in facts[1:])]),
    )
