"""Compare one SIG over several releases, or every SIG in one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Annotated, Any, ClassVar

from pydantic import Field

from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Figure
from sigtrack.domain.retro.history import JudgedAttempt
from sigtrack.domain.retro.pace import Pace
from sigtrack.domain.retro.rates import Outcomes, Trend, trend
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.wording import counted
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITH_THE_WEBSITE, source_gaps
from sigtrack.reports.retro.graduations import (
    GRADUATED_COLUMNS,
    STUCK_COLUMNS,
    GraduatedKep,
    StuckKep,
    graduations,
)
from sigtrack.reports.retro.outcomes import Histories, SourceEnd, source_ends, tally
from sigtrack.reports.retro.pace import (
    OPENED_COLUMNS,
    OpenedPull,
    cycle_pace,
    opened_pulls,
    pace_columns,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, known
from sigtrack.store.keps import keps

RELEASES_SHOWN = 6


@dataclass(frozen=True)
class TrendRow:
    sig: str
    release: Release
    proposed: int
    tracked: int
    tracked_unknown: int
    shipped: int
    missed: int
    unknown: int
    in_progress: int
    carried_over: int  # had missed the release before at the same stage
    is_past_the_sources: bool
    shipped_rate: int | None  # in percent, of the known outcomes
    rate_bounds: tuple[int, int] | None  # if none of the unknown shipped, and if all did
    why_no_rate: str | None
    pace: Pace | None  # for pull requests opened in the cycle; None if they were not fetched


def _bound(row: TrendRow, index: int) -> int | None:
    return row.rate_bounds[index] if row.rate_bounds else None


def _figure(heading: str, field: str, media: Medium = Medium.ANY) -> Column[TrendRow]:
    return Column(heading, lambda row: getattr(row, field), media, is_number=True)


def _names(*, is_by_sig: bool) -> tuple[Column[TrendRow], ...]:
    """Return the columns that tell the rows apart. A page needs only the one that varies."""
    return (
        Column("SIG", lambda row: row.sig, Medium.ANY if is_by_sig else Medium.EXPORT),
        Column("Release", lambda row: str(row.release), Medium.EXPORT if is_by_sig else Medium.ANY),
    )


_FIGURES: tuple[Column[TrendRow], ...] = (
    Column(
        "Outcomes",
        lambda row: row.why_no_rate or f"{row.shipped} of {row.shipped + row.missed} known shipped",
        Medium.PAGE,
        sort_key=lambda row: row.proposed,
    ),
    Column(
        "Shipped rate",
        lambda row: None if row.shipped_rate is None else f"{row.shipped_rate}%",
        Medium.PAGE | Medium.PROSE,
        is_number=True,
    ),
    _figure("Proposed", "proposed"),
    _figure("Tracked", "tracked"),
    _figure("Tracking unknown", "tracked_unknown", Medium.EXPORT),
    _figure("Shipped", "shipped"),
    _figure("Missed", "missed"),
    _figure("Unknown", "unknown", Medium.PAGE),
    _figure("Outcome unknown", "unknown", Medium.EXPORT),
    _figure("Carried over", "carried_over"),
    _figure("In progress", "in_progress"),
    Column("Shipped rate, %", lambda row: known(row.shipped_rate), Medium.SPREADSHEET),
    Column("Lowest rate, %", lambda row: _bound(row, 0), Medium.EXPORT),
    Column("Highest rate, %", lambda row: _bound(row, 1), Medium.EXPORT),
    Column("Why no rate", lambda row: row.why_no_rate, Medium.EXPORT),
)


@dataclass(frozen=True, kw_only=True)
class TrendsReport(Report):
    ABOUT_THE_RATE: ClassVar[str] = (
        "The rate counts known outcomes. Its range runs from none of the unknown having shipped "
        "to all. A release with no rate is left out of the comparison."
    )

    sig: str
    release: Release | None
    trend: Trend
    source_ends: tuple[str, ...]
    rows: tuple[TrendRow, ...]  # the SIG's releases, or every SIG in the last one
    overall: tuple[TrendRow, ...]  # the releases, if the rows are SIGs
    graduated: int  # KEPs that have been both alpha and stable
    alpha_to_stable: float | None  # their median, in releases
    graduations: tuple[GraduatedKep, ...]
    stuck_in_beta: tuple[StuckKep, ...]
    # In the last release's cycle. They can be thousands, so only their own list has them.
    opened: Annotated[tuple[OpenedPull, ...], Field(exclude=True)]

    @property
    def most_proposed(self) -> int:
        return max((row.proposed for row in self.rows), default=0)

    @property
    def most_proposed_overall(self) -> int:
        return max((row.proposed for row in self.overall), default=0)

    @property
    def has_a_pace(self) -> bool:
        return any(row.pace for row in self.rows)

    @property
    def time_to_stable(self) -> str:
        if self.alpha_to_stable is None:
            return "No KEP is known to have gone from alpha to stable."
        took = f"{self.alpha_to_stable:g} release{'' if self.alpha_to_stable == 1 else 's'}"
        return (
            f"From alpha to stable took a median of {took}, over {counted(self.graduated, 'KEP')}."
        )

    def tables(self) -> list[Table[Any]]:
        is_by_sig, is_unread = self.sig == ALL_SIGS, not self.rows
        names, last = _names(is_by_sig=is_by_sig), self.rows[-1].release if self.rows else "a cycle"
        by_release = (*_names(is_by_sig=False), *_FIGURES)
        overall = Table(
            "overall", "All SIGs", by_release, self.overall, is_unread, is_counted=False
        )
        title = f"Each SIG in {last}" if is_by_sig and self.rows else "KEPs"
        paces = (*names, *pace_columns(_pace_of))
        return [
            *([overall] if is_by_sig else []),
            Table("keps", title, (*names, *_FIGURES), self.rows, is_unread, is_counted=False),
            Table("pace", "Pull requests", paces, self.rows, is_unread, is_counted=False),
            Table("stuck", "Stuck in beta", STUCK_COLUMNS, self.stuck_in_beta, is_unread),
            Table("graduated", "Alpha to stable", GRADUATED_COLUMNS, self.graduations, is_unread),
            Table(
                "opened",
                f"Pull requests opened for {last}",
                OPENED_COLUMNS,
                self.opened,
                not self.opened,
            ),
        ]


def _pace_of(row: TrendRow) -> Pace | None:
    return row.pace


def trends_report(scope: Scope) -> TrendsReport:
    release, ends = scope.release, source_ends(scope)
    shown = [r for r in sorted(scope.releases.published) if release and r <= release]
    shown = shown[-RELEASES_SHOWN:]
    histories = Histories(shown, scope, keps.numbers_of(scope.sig.name))
    by_release = [_row(histories.at(r), scope.but(release=r), ends) for r in shown]
    rows, overall = by_release, []
    if shown and scope.sig.name == ALL_SIGS:
        last = scope.but(release=shown[-1])
        rows, overall = _by_sig(histories.at(shown[-1]), last, ends), by_release
    graduated, stuck = graduations(histories, release, scope) if release else ([], [])
    is_latest = not any(release and release < each for each in scope.releases.published)
    rated = [row for row in by_release if row.shipped_rate is not None]
    return TrendsReport(
        as_of=scope.as_of,
        git_gaps=source_gaps(WITH_THE_WEBSITE, scope.as_of),
        sig=scope.sig.name,
        release=release,
        trend=trend({row.release: Outcomes(row.shipped, row.missed, row.unknown) for row in rated}),
        source_ends=tuple(x.text for x in ends if is_latest or x.cuts_short(shown, scope.as_of)),
        rows=tuple(_with_pace(row, scope) for row in rows),
        overall=tuple(overall),
        graduated=len(graduated),
        alpha_to_stable=median(each.releases for each in graduated) if graduated else None,
        graduations=tuple(graduated),
        stuck_in_beta=tuple(stuck),
        opened=opened_pulls(scope.but(release=shown[-1])) if shown else (),
    )


def _by_sig(
    attempts: Sequence[JudgedAttempt], scope: Scope, ends: Sequence[SourceEnd]
) -> list[TrendRow]:
    """A KEP that several SIGs own counts for each, as it does in their retros."""
    owned = [(each, each.attempt.owners(scope.as_of)) for each in attempts]
    return [
        _row([each for each, owners in owned if sig in owners], scope.for_sig(sig), ends)
        for sig in sorted({sig for _, owners in owned for sig in owners})
    ]


def _row(attempts: Sequence[JudgedAttempt], scope: Scope, ends: Sequence[SourceEnd]) -> TrendRow:
    assert scope.release
    counts = tally(attempts)
    outcomes = Outcomes(counts[Figure.SHIPPED], counts[Figure.MISSED], counts[Figure.UNKNOWN])
    end = next((each for each in ends if scope.release in each.releases), None)
    why_no_rate = end.brief if end else _why_no_rate(outcomes, scope)
    low, high = (0, 0) if why_no_rate else outcomes.bounds
    return TrendRow(
        sig=scope.sig.name,
        release=scope.release,
        proposed=counts[Figure.PROPOSED],
        tracked=counts[Figure.TRACKED],
        tracked_unknown=counts[Figure.TRACKED_UNKNOWN],
        shipped=outcomes.shipped,
        missed=outcomes.missed,
        unknown=outcomes.unknown,
        in_progress=counts[Figure.IN_PROGRESS],
        carried_over=counts[Figure.CARRIED_OVER],
        is_past_the_sources=end is not None,
        shipped_rate=None if why_no_rate else outcomes.rate,
        rate_bounds=None if why_no_rate else (round(100 * low), round(100 * high)),
        why_no_rate=why_no_rate,
        pace=None,
    )


def _with_pace(row: TrendRow, scope: Scope) -> TrendRow:
    return replace(row, pace=cycle_pace(scope.for_sig(row.sig).but(release=row.release)))


def _why_no_rate(outcomes: Outcomes, scope: Scope) -> str | None:
    # A miss is known sooner than a success, so a rate in mid-cycle would start at zero.
    if not (scope.schedule and scope.schedule.has_passed(Phase.RELEASE, scope.as_of)):
        return "Not out yet"
    if not outcomes.known:
        return "None known" if outcomes.unknown else "No KEPs"
    return None
