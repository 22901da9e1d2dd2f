"""These tags draw small pictures of a state or a figure."""

from collections.abc import Sequence
from itertools import accumulate, groupby

from django import template
from django.utils.safestring import SafeString

from sigtrack.domain.ci.jobs import Result, Run
from sigtrack.domain.keps.checklist.check import worst
from sigtrack.domain.keps.checklist.readiness import CheckResult
from sigtrack.domain.triage.weekly import Cell
from sigtrack.domain.wording import spelled
from sigtrack.reports.keps.rows import KepRow, tally
from sigtrack.reports.meeting.report import Total
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.weekly import WeeklyReport
from sigtrack.web.templatetags import html, joined

register = template.Library()

_TONES = {
    "good": "shipped approved merged current success met tracked sent accepted",
    "warn": "pending retrying rate_limited no_token no_scope waiting unassigned "
    "changes_requested warning flaky",
    "bad": "missed rejected failed failure unmet at_risk not_requested alarm dead",
    "busy": "syncing open in_review in_progress",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}


@register.filter
def badge(state: object, word: str = "") -> SafeString:
    """Draw a status in colour, always with its word."""
    tone = _TONE_OF.get(str(state), "plain")
    return html('<span class="badge {}">{}</span>', tone, word or spelled(state))


@register.filter
def mark(checks: Sequence[CheckResult]) -> SafeString:
    state = worst(check.state for check in checks)
    return html('<span class="mark {}">{}</span>', state, tally(checks))


@register.filter
def deadline_marks(row: KepRow) -> SafeString:
    """Draw how a KEP stands at each deadline. Those after the next one are faint."""
    return joined(
        html(
            "<div{}><dt>{}</dt><dd>{}</dd></div>",
            html("" if each.passed or each.deadline == row.deadline else ' class="later"'),
            each.deadline.label,
            mark(each.checks),
        )
        for each in row.checklists
    )


@register.filter(name="strip")
def strip_of_runs(runs: Sequence[Run]) -> SafeString:
    """Draw the runs, oldest first. A failure is taller too, so that colour is not its only sign."""
    passed = sum(run.result is Result.PASSED for run in runs)
    cells = joined(html('<i class="{}"></i>', run.result) for run in runs)
    strip = '<span class="strip" role="img" aria-label="{} of the last {} runs passed">{}</span>'
    return html(strip, passed, len(runs), cells) if runs else SafeString()


@register.filter
def halves(week: WeeklyReport) -> list[tuple[str, list[tuple[Cell, int | None, str]]]]:
    """Arrange the weekly table as the meeting's notes have it."""
    groups = {"Incoming": (Cell.CREATED, Cell.UPDATED), "Completed": (Cell.CLOSED, Cell.MERGED)}
    return [
        (name, [(cell, week.counts[cell], week.searches.get(cell, "")) for cell in cells])
        for name, cells in groups.items()
    ]


@register.filter
def heights(trend: Sequence[Total]) -> list[tuple[Total, int]]:
    """Pair each total with the top of its bar, in percent. Return none if all are zero."""
    tallest = max((total.open or 0 for total in trend), default=0)
    return [(total, round(100 - 100 * (total.open or 0) / tallest)) for total in trend if tallest]


@register.simple_tag
def command(text: str | None, after: str | None = None) -> str:
    """Draw a button that copies a command, below `after`. Its line breaks show, so add none."""
    first = html('<span class="unseen">{}\n</span>', after) if after else ""
    button = '<button class="command" data-copy>{}{}</button>'
    return html(button, first, text) if text else ""


@register.simple_tag
def commands(row: ItemRow) -> SafeString:
    """Draw a row's Prow command, and a menu for each kind of choice that is copied with it."""
    own, choices = row.command, getattr(row, "choices", None) or ()
    note = html("<small>Copies with {}</small>", own) if own else ""
    menu = '<details class="menu right choices"><summary>{}</summary><div>{}{}</div></details>'
    menus = (
        html(
            menu, name.lstrip("/").capitalize(), note, joined((command(x, own) for x in group), " ")
        )
        for name, group in groupby(choices, key=lambda choice: choice.partition(" ")[0])
    )
    return joined([command(own), *menus], " ")


@register.simple_tag
def bar(scale: int, **lengths: int) -> SafeString:
    """Draw the parts end to end. It is SVG, since the security policy allows no inline style."""
    shares = {name: 100 * length / scale for name, length in lengths.items() if length}
    starts = accumulate(shares.values(), initial=0.0)
    rect = '<rect class="{}" x="{}%" width="{}%" height="100%"/>'
    rects = joined(
        html(rect, name, f"{x:.1f}", f"{shares[name]:.1f}")
        for name, x in zip(shares, starts, strict=False)
    )
    return html('<svg class="bar" aria-hidden="true">{}</svg>', rects)
