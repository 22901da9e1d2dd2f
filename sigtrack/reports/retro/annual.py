"""Draft the report that each SIG gives the community once a year."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import State
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.history import JudgedAttempt, stages_reached
from sigtrack.domain.retro.pace import Pace, pace
from sigtrack.domain.wording import spelled
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITH_THE_WEBSITE, Coverage, coverage, source_gaps
from sigtrack.reports.retro.departures import (
    DEPARTURE_COLUMNS,
    Departure,
    announcement_gaps,
    departures,
)
from sigtrack.reports.retro.groups import GroupRow, subprojects, working_groups
from sigtrack.reports.retro.outcomes import Histories, source_ends
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    UNKNOWN,
    Cell,
    Column,
    Medium,
    Table,
    days,
    kep_link,
    known,
    listed,
)
from sigtrack.store.items import by_sig
from sigtrack.store.keps import keps, tracking

_LAST_MONTH_TO_REPORT = 4  # the reports on a year are written in the spring of the next
_STAGES = [*Stage, None]


@dataclass(frozen=True)
class KepWork:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    release: Release  # the year's first release with this work
    stage: Stage | None
    again_in: tuple[Release, ...]  # the year's later releases with work at that stage
    since: Release | None  # when it first shipped at that stage, if that was in an earlier year


@dataclass(frozen=True)
class PullTotals:
    opened: int | None
    merged: int | None
    closed_unmerged: int | None
    pace: Pace | None  # counts the opened pull requests that have a complete timeline


def _releases(row: KepWork) -> str:
    since = f" ({row.stage} since {row.since})" if row.since else ""
    return listed((row.release, *row.again_in)) + since


_KEP_COLUMNS: tuple[Column[KepWork], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: spelled(known(row.stage))),
    Column("Releases", _releases, Medium.PAGE | Medium.PROSE),
    Column("Release", lambda row: str(row.release), Medium.SPREADSHEET),
    Column("Again in", lambda row: listed(row.again_in), Medium.SPREADSHEET),
    Column("At that stage since", lambda row: str(row.since or ""), Medium.SPREADSHEET),
)
_FIGURE_COLUMNS: tuple[Column[tuple[str, Cell]], ...] = (
    Column("Measure", lambda row: row[0]),
    Column("Value", lambda row: row[1], is_number=True),
)
_ENOUGH_OWNERS = {True: "No", False: "Yes", None: UNKNOWN}
_GROUP_COLUMNS: tuple[Column[GroupRow], ...] = (
    Column("Name", lambda row: row.name),
    Column("This year", lambda row: row.status.label),
    Column("Two active owners", lambda row: _ENOUGH_OWNERS[row.has_too_few_owners]),
    Column("Seen to be active", lambda row: listed(row.active_owners)),
)


@dataclass(frozen=True, kw_only=True)
class AnnualReport(Report):
    sig: str
    year: int
    releases: tuple[Release, ...]  # the releases that came out in the year
    coverage: Coverage  # how far the pull requests have been read
    keps: tuple[KepWork, ...]  # the work that shipped, by stage
    keps_unknown: tuple[KepWork, ...]
    departures: tuple[Departure, ...]  # where the outcomes differ from the year's announcements
    announcement_gaps: tuple[str, ...]  # what could not be compared
    source_ends: tuple[str, ...]  # a sentence for each source that ends before the year does
    pull_requests: PullTotals
    subprojects: tuple[GroupRow, ...]
    working_groups: tuple[GroupRow, ...]

    @property
    def period(self) -> str:
        return str(self.year)

    @property
    def edition(self) -> str:
        return self.period

    def tables(self) -> list[Table[Any]]:
        groups, lacks_keps = (*self.subprojects, *self.working_groups), bool(self.git_gaps)
        is_cut_short = lacks_keps or bool(self.source_ends)
        few = [row for row in groups if row.has_too_few_owners]
        is_unsure = any(row.has_too_few_owners is None for row in groups) or not groups
        return [
            Table(
                "keps",
                "KEP work that shipped",
                _KEP_COLUMNS,
                self.keps,
                is_cut_short or bool(self.keps_unknown),
            ),
            Table(
                "unknown",
                "KEP work whose outcome is unknown",
                _KEP_COLUMNS,
                self.keps_unknown,
                is_cut_short,
            ),
            Table(
                "departures",
                "Departures from announcements",
                DEPARTURE_COLUMNS,
                self.departures,
                is_cut_short or bool(self.announcement_gaps),
            ),
            Table(
                "pull-requests", "Pull requests", _FIGURE_COLUMNS, self._figures(), is_counted=False
            ),
            Table("subprojects", "Subprojects", _GROUP_COLUMNS, self.subprojects, lacks_keps),
            Table(
                "working-groups", "Working groups", _GROUP_COLUMNS, self.working_groups, lacks_keps
            ),
            Table("few-owners", "Fewer than two active owners", _GROUP_COLUMNS, few, is_unsure),
        ]

    def _figures(self) -> list[tuple[str, Cell]]:
        totals, times = self.pull_requests, self.pull_requests.pace
        return [
            ("Opened", known(totals.opened)),
            ("Merged", known(totals.merged)),
            ("Closed unmerged", known(totals.closed_unmerged)),
            ("Median days to lgtm", days(times.to_lgtm.median if times else None)),
            ("Median days to approval", days(times.to_approval.median if times else None)),
            ("Median days to merge", days(times.to_merge.median if times else None)),
        ]


def annual_report(scope: Scope) -> AnnualReport:
    as_of = scope.as_of
    year = scope.query.year or as_of.year - (as_of.month <= _LAST_MONTH_TO_REPORT)
    if year > as_of.year:
        raise InputError(f"{year} has not begun as of this report. Choose {as_of.year} or earlier.")
    start, end = _end_of(year - 1), min(_end_of(year), as_of)
    releases = sorted(x for x, at in scope.releases.days.items() if start < at <= end)
    posts = [
        x.content for at, x in scope.releases.public_record.announcements.items() if at in releases
    ]
    announced = tracking.as_folders(number for post in posts for number in post.stages)
    histories = Histories(releases, scope, announced & keps.numbers_of(scope.sig.name))
    work = [each for at in releases for each in histories.at(at)]
    shipped = [each for each in work if each.outcome is Outcome.SHIPPED]
    done = set(map(_kep_and_stage, shipped))
    unknown = [x for x in work if x.outcome is Outcome.UNKNOWN and _kep_and_stage(x) not in done]
    differing = (
        each
        for at in releases
        for each in departures(at, [x for x in shipped if x.release == at], histories, scope)
    )
    covered = coverage(scope.selection, start, end)
    return AnnualReport(
        as_of=as_of,
        git_gaps=source_gaps(WITH_THE_WEBSITE, as_of),
        sig=scope.sig.name,
        year=year,
        releases=tuple(releases),
        coverage=covered,
        keps=_once_per_stage(shipped, histories),
        keps_unknown=_once_per_stage(unknown, histories),
        departures=tuple(sorted(differing, key=lambda each: (each.release, each.number))),
        announcement_gaps=tuple(announcement_gaps(releases, scope)),
        source_ends=tuple(x.text for x in source_ends(scope) if x.cuts_short(releases, end)),
        pull_requests=_pull_totals(scope, start, end, covered),
        subprojects=tuple(subprojects(scope, start, end)),
        working_groups=tuple(working_groups(scope, start, end)),
    )


def _end_of(year: int) -> datetime:
    return datetime(year + 1, 1, 1, tzinfo=UTC) - timedelta(seconds=1)


def _kep_and_stage(each: JudgedAttempt) -> tuple[int, str | None, Stage | None]:
    return each.attempt.kep.number, each.attempt.kep.folder, each.stage


def _once_per_stage(work: Sequence[JudgedAttempt], histories: Histories) -> tuple[KepWork, ...]:
    alike = defaultdict(list)
    for each in work:
        alike[_kep_and_stage(each)].append(each)
    rows = []
    for first, *again in alike.values():
        kep, stage = first.attempt.kep, first.stage
        before = stages_reached(histories.of(kep), first.release + -1).get(stage) if stage else None
        rows.append(
            KepWork(
                number=kep.number,
                title=kep.title,
                folder=kep.own_folder,
                release=first.release,
                stage=stage,
                again_in=tuple(each.release for each in again),
                since=before.release if before and before.outcome is Outcome.SHIPPED else None,
            )
        )
    return tuple(sorted(rows, key=lambda row: (_STAGES.index(row.stage), row.release, row.number)))


def _pull_totals(scope: Scope, start: datetime, end: datetime, covered: Coverage) -> PullTotals:
    totals = by_sig.pull_totals(scope.selection, start, end)
    marks = by_sig.paces(scope.selection, start, end, scope.as_of)
    return PullTotals(
        opened=covered.known(totals[State.OPEN]),
        merged=covered.known(totals[State.MERGED]),
        closed_unmerged=covered.known(totals[State.CLOSED]),
        pace=pace(marks, scope.as_of) if marks else None,
    )
