from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.schedule import Phase
from sigtrack.domain.wording import spelled
from sigtrack.exports import comments, wrangling
from sigtrack.exports.calendar import to_icalendar
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.kep import kep_report, pull_table
from sigtrack.reports.keps.plan import plan_report
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.keps.schedule import schedule_report
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.tables import opened, preview, sorted_rows

_GROUPINGS: dict[str, Callable[[KepRow], Sequence[str | None]]] = {
    "status": lambda row: [row.status_label],
    "stage": lambda row: [row.stage and spelled(row.stage)],
    "approver": lambda row: row.approvers,
    # A subproject's KEPs have none of the rest.
    "wrangler": lambda row: [row.wrangler],
    "contact": lambda row: [row.contact],
    "sig": lambda row: [row.sig],
}
_IN_ORDER = [
    *(x.label_when(is_out=out) for x in Status for out in (False, True)),
    *map(spelled, Stage),
]
_OFTEN = 3  # rows, from which a doubt is stated once above them


@page
def board(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    scope = context.scope
    report = keps_report(scope)
    tables, alone = {table.key: table for table in report.tables()}, opened(request, report)
    ours, others, unlinked = tables["keps"], tables.get("others"), tables.get("without-kep")
    if alone and alone.key != "without-kep":
        return context.render_list(report, alone)
    schedule = schedule_report(scope)
    return context.render_report(
        report,
        groups=_grouped(sorted_rows(ours, request), request.GET.get("group", "")),
        other_groups=_grouped(sorted_rows(others, request), "") if others else [],
        groupings=list(_GROUPINGS)[: 3 if scope.subproject else None],
        common_doubts=_common_doubts(report.keps),
        others_doubts=_common_doubts(report.participating),
        by_paperwork=report.from_git_alone and not (scope.query.deadline or scope.subproject),
        contacts=sorted(
            {login for row in report.keps for login in (row.contact, row.wrangler) if login}
        ),
        unlinked=alone or (unlinked and preview(unlinked, request, 15)),
        schedule=schedule,
        deadlines=sorted_rows(schedule.tables()[0], request),
        statuses=[(x, x.label_when(is_out=report.is_out), n) for x, n in report.by_status.items()],
        stages=list(Stage),
        soft_freeze=scope.release
        and scope.releases.soft_freezes.get((scope.sig.name, scope.release)),
        status_lines=wrangling.status_lines(
            replace(report, keps=tuple(sorted_rows(ours, request)))
        ),
        weekly_metrics=wrangling.weekly_metrics(report),
    )


def _common_doubts(rows: Sequence[KepRow]) -> dict[str, int]:
    doubts = Counter(row.doubt for row in rows if row.doubt)
    return {doubt: count for doubt, count in doubts.items() if count >= _OFTEN}


def _grouped(rows: Sequence[KepRow], by: str) -> list[tuple[str, Sequence[KepRow]]]:
    """A KEP with two approvers is under both."""
    if not by:
        return [("", rows)]
    if by not in _GROUPINGS:
        raise InputError(f"KEPs can be grouped by {', '.join(_GROUPINGS)}, not by {by[:20]!r}.")
    groups, spelling = defaultdict(list), {"": f"No {by.replace('sig', 'SIG')}"}
    for row in rows:
        for name in [each or "" for each in _GROUPINGS[by](row)] or [""]:
            groups[spelling.setdefault(name.lower(), name)].append(row)

    def order(name: str) -> tuple[bool, int, str]:
        return name == spelling[""], _IN_ORDER.index(name) if name in _IN_ORDER else 0, name.lower()

    return [(name, groups[name]) for name in sorted(groups, key=order)]


@page
def plan(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    report = plan_report(context.scope)
    context = context.for_release(report.release)
    if alone := opened(request, report):
        return context.render_list(report, alone)
    return context.render_report(report, following=report.release and report.release + 1)


@page
def kep(request: HttpRequest, number: int) -> HttpResponse:
    context = PageContext.of(request)
    report = kep_report(context.scope.but(kep=number))
    context, row = context.for_sig(report.sig), report.readiness
    is_out = any(row and each.release == row.release and each.is_out for each in report.releases)
    return (context.for_release(row.release) if row else context).render(
        "keps/kep.html",
        report=report,
        row=row,
        is_out=is_out,
        opened=Phase.ENHANCEMENTS_FREEZE
        if is_out and not (context.scope.query.deadline or report.subproject)
        else row and row.deadline,
        pulls={
            x.release: sorted_rows(pull_table(x.release, x.pull_requests), request)
            for x in report.releases
        },
        commented=[x.deadline for x in comments.freezes_of(row)] if row and report.releases else [],
        exception_request=wrangling.exception_request(report),
    )


@page
def calendar(request: HttpRequest, sig: str) -> HttpResponse:
    """With no release named, the feed follows each new one as it is published."""
    context = PageContext.of(request, sig)
    scope = context.scope
    recent = [scope.query.release] if scope.query.release else sorted(scope.releases.published)[-3:]
    reports = (schedule_report(scope.but(release=release)) for release in recent)
    feed = to_icalendar(f"{context.sig_title} deadlines", reports)
    return HttpResponse(feed, content_type="text/calendar; charset=utf-8")
