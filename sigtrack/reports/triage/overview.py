"""Count the open pull requests of every SIG, by lane and by age."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import starmap

from sigtrack.domain.items import ItemType
from sigtrack.domain.sigs import ALL_SIGS, match_sig, unlisted_sig
from sigtrack.domain.times import format_instant
from sigtrack.domain.triage.lanes import LANES, Lane
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import (
    WITHOUT_KEPS,
    Completeness,
    Coverage,
    CoverageIndex,
    source_gaps,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table
from sigtrack.reports.triage.urgency import lane_now
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of

# Each is younger than so many days, and no younger than the one before it.
_AGES = {"Under 30 d": 30, "30 to 90 d": 90, "90 d to 1 y": 365, "Older": None}


@dataclass(frozen=True, slots=True)
class Count:
    label: str
    count: int
    filter: str  # the filter that lists them in the SIG's triage


@dataclass(frozen=True)
class SigRow:
    sig: str
    title: str
    complete: bool  # whether all of its open items have been fetched
    open: int
    lanes: tuple[Count, ...]
    ages: tuple[Count, ...]


def _count_column(place: int, label: str) -> Column[SigRow]:
    return Column(label, lambda row: (*row.lanes, *row.ages)[place].count, is_number=True)


_COLUMNS: tuple[Column[SigRow], ...] = (
    Column("SIG", lambda row: row.title),
    Column("All fetched", lambda row: "yes" if row.complete else "no", Medium.EXPORT),
    Column("Open", lambda row: row.open, is_number=True),
    *starmap(_count_column, enumerate([*(lane.label for lane in LANES[ItemType.PR]), *_AGES])),
)


@dataclass(frozen=True, kw_only=True)
class OverviewReport(Report):
    coverage: Coverage
    sigs: tuple[SigRow, ...]

    def tables(self) -> list[Table[SigRow]]:
        return [Table("sigs", "SIGs", _COLUMNS, self.sigs, self.coverage.is_unknown)]


def overview_report(scope: Scope) -> OverviewReport:
    scope, as_of = scope.for_sig(ALL_SIGS), scope.as_of
    entered = items_as_of(scope.triage.moves, as_of).values()
    moved = {item.ref: lane_now(item, scope) for item in entered}
    lanes: dict[str, Counter[Lane]] = defaultdict(Counter)
    ages: dict[str, Counter[str]] = defaultdict(Counter)
    names, days, owning = list(_AGES), list(filter(None, _AGES.values())), scope.triage.owning_sigs
    for ref, sigs, lane, created_at in by_sig.open_pull_lanes(scope.selection, as_of):
        age = names[bisect_right(days, (as_of - created_at).days)]
        for sig in {*sigs, *owning.get(ref.repo, ())}:
            lanes[sig][moved.get(ref) or lane] += 1
            ages[sig][age] += 1

    fetched = CoverageIndex()
    limits = [
        format_instant(as_of - timedelta(days=limit)) if limit else "" for limit in _AGES.values()
    ]
    filters = [
        " ".join(
            filter(None, ["is:pr", after and f"created:>{after}", upto and f"created:<={upto}"])
        )
        for after, upto in zip(limits, [None, *limits], strict=False)
    ]
    rows = tuple(
        SigRow(
            sig=sig,
            title=(known_sigs().get(sig) or unlisted_sig(sig)).title,
            complete=fetched.of(scope.for_sig(sig).selection, as_of, as_of).is_complete,
            open=lanes[sig].total(),
            lanes=tuple(
                Count(x.label, lanes[sig][x], f"is:pr lane:{x}") for x in LANES[ItemType.PR]
            ),
            ages=tuple(Count(x, ages[sig][x], q) for x, q in zip(_AGES, filters, strict=True)),
        )
        for sig in sorted(lanes)
        if match_sig(sig) == sig  # a label can hold anything
    )
    known = fetched.of(scope.selection, as_of, as_of)
    if rows and all(row.complete for row in rows):
        known = Coverage(Completeness.COMPLETE)
    return OverviewReport(
        as_of=as_of, git_gaps=source_gaps(WITHOUT_KEPS, as_of), coverage=known, sigs=rows
    )
