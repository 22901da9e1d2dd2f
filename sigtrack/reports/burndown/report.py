"""What was open in a release's milestone on each day of its cycle, and what is left."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.conf import settings

from sigtrack.domain.burndown.groups import Group, group_of
from sigtrack.domain.burndown.projection import Projection, project
from sigtrack.domain.burndown.series import Day, Progress, ScopeChange, Series
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, Role, State
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.cycle import Cycle, cycle_of
from sigtrack.reports.ci.failures import TestStatus, status_of_tests
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Medium,
    Table,
    kep_link,
    known,
    listed,
)
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow, item_table, rows_by_urgency
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of


@dataclass(frozen=True, slots=True)
class BurndownPoint:
    at: datetime
    prs: int | None  # None if there is no data
    issues: int | None


@dataclass(frozen=True, slots=True)
class KepProgress:
    number: int
    title: str
    stage: Stage | None
    # The code pull requests that implement it.
    merged: tuple[Ref, ...]
    open: tuple[Ref, ...]
    unknown: tuple[Ref, ...]


_KEP_COLUMNS: tuple[Column[KepProgress], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("Code pull requests", lambda kep: listed(kep.open), Medium.PAGE),
    Column("Stage", lambda kep: known(kep.stage), Medium.EXPORT),
    Column("PRs merged", lambda kep: len(kep.merged), Medium.EXPORT),
    Column("PRs open", lambda kep: len(kep.open), Medium.EXPORT),
    Column("PRs unknown", lambda kep: len(kep.unknown), Medium.EXPORT),
)
_GROUP_TITLES = {
    Group.BLOCKERS: "Release blockers",
    Group.REGRESSIONS: "Regressions",
    Group.NEW_FAILURES: "Failing tests and flakes from this cycle",
    Group.OLD_FAILURES: "Failing tests and flakes from before the cycle",
    Group.LGTM_AND_APPROVED: "Pull requests with lgtm and approved",
    Group.HELD: "Pull requests with lgtm and approved, but on hold",
    Group.LGTM_ONLY: "Pull requests with lgtm only",
    Group.APPROVED_ONLY: "Pull requests approved only",
    Group.OTHER_PULLS: "Pull requests with neither lgtm nor approved",
    Group.OTHER_ISSUES: "Other issues",
    Group.NO_MILESTONE: "Approved, with no milestone",
}


@dataclass(frozen=True)
class Changes:
    """What the last day's numbers count."""

    prs: dict[ScopeChange, tuple[ItemRow, ...]]
    issues: dict[ScopeChange, tuple[ItemRow, ...]]
    keps: dict[ScopeChange, tuple[KepProgress, ...]] | None


@dataclass(frozen=True, kw_only=True)
class BurndownReport(Report):
    """The scope's filter narrows the lists of items, and no number."""

    sig: str
    release: Release | None
    coverage: Coverage
    deadlines: tuple[Deadline, ...]
    points: tuple[BurndownPoint, ...]
    series: dict[Series, tuple[Day, ...] | None]
    projection: Projection
    left_at: datetime  # the earlier of `as_of` and release day
    blockers_left: int | None
    prs_left: int | None
    issues_left: int | None
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]
    groups: dict[Group, tuple[ItemRow, ...]]
    keps: tuple[KepProgress, ...] | None  # those that remain
    changes: Changes
    tests: TestStatus  # of its failures, only those that block the release

    def tables(self) -> list[Table[Any]]:
        changes = (table for series in Series for table in self.change_tables(series))
        return [*self.left_tables(), self.tests.table, *self.group_tables(), *changes]

    def left_tables(self) -> list[Table[Any]]:
        return [
            item_table("pull-requests", "Pull requests left", self.pull_requests, self.coverage),
            item_table("issues", "Issues left", self.issues, self.coverage),
            Table("keps", "KEPs left", _KEP_COLUMNS, self.keps or (), unknown=self.keps is None),
        ]

    def group_tables(self) -> list[Table[ItemRow]]:
        return [
            item_table(group.value, _GROUP_TITLES[group], rows, self.coverage)
            for group, rows in self.groups.items()
        ]

    def change_tables(self, series: Series) -> list[Table[Any]]:
        columns: Sequence[Column[Any]] = _KEP_COLUMNS if series is Series.KEPS else ITEM_COLUMNS
        unknown = self.coverage.is_unknown
        return [
            Table(f"{series}-{x}", f"{series.label} {x.replace('_', ' ')}", columns, rows, unknown)
            for x, rows in (getattr(self.changes, series) or {}).items()
        ]


def burndown_report(scope: Scope) -> BurndownReport:
    cycle, schedule = cycle_of(scope), scope.schedule
    series = {each: cycle.days(each) for each in Series}
    left, watched = _open_items(cycle.scope)
    items = {item.ref: item for item in (*left, *watched)}
    labels = settings.SIGTRACK.labels
    groups = {ref: group_of(item, schedule, labels) for ref, item in items.items() if schedule}
    changed = {
        ref for each in cycle.items.values() for refs in each.last_changes.values() for ref in refs
    }
    listed = [item for ref, item in items.items() if groups[ref] or ref in changed]
    listed += items_as_of(changed - items.keys(), cycle.scope.as_of).values()
    rows = rows_by_urgency(sorted(listed, key=lambda item: item.ref), cycle.scope)
    pulls = {item.ref for item in left if item.is_pull}
    issues = {item.ref for item in left if not item.is_pull}
    known, tests = cycle.coverage.known, status_of_tests(cycle.scope)
    has_keps = series[Series.KEPS] is not None
    return BurndownReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        release=scope.release,
        coverage=cycle.coverage,
        filter_notes=scope.filter.notes((), scope.as_of) if scope.filter else (),
        deadlines=schedule.deadlines if schedule else (),
        points=_points(cycle),
        series=series,
        projection=project(
            series[Series.PRS], schedule.at(Phase.CODE_FREEZE) if schedule else None
        ),
        left_at=cycle.scope.as_of,
        blockers_left=known(list(groups.values()).count(Group.BLOCKERS)) if schedule else None,
        prs_left=known(len(pulls)) if schedule else None,
        issues_left=known(len(issues)) if schedule else None,
        pull_requests=_among(rows, pulls),
        issues=_among(rows, issues),
        groups={each: tuple(row for row in rows if groups.get(row.ref) is each) for each in Group},
        tests=replace(tests, failures=tuple(row for row in tests.failures if row.blocks_release)),
        keps=_keps_left(cycle) if has_keps else None,
        changes=Changes(
            prs=_item_changes(cycle, ItemType.PR, rows),
            issues=_item_changes(cycle, ItemType.ISSUE, rows),
            keps=_kep_changes(cycle) if has_keps else None,
        ),
    )


def _open_items(scope: Scope) -> tuple[list[ItemAsOf], list[ItemAsOf]]:
    """Those in the milestone, and those that the release team may watch outside it."""
    if scope.release is None:
        return [], []
    selection, labels = scope.release_selection, settings.SIGTRACK.labels
    return by_sig.open_in_milestone(selection, scope.release.milestone, scope.as_of), [
        *by_sig.open_items(selection, scope.as_of, label=labels.release_blocker),
        *by_sig.open_items(selection, scope.as_of, ItemType.PR, labels.approved),
    ]


def _points(cycle: Cycle) -> tuple[BurndownPoint, ...]:
    prs, issues = cycle.days(Series.PRS), cycle.days(Series.ISSUES)
    if prs is None or issues is None:
        return tuple(BurndownPoint(at, None, None) for at in cycle.instants)
    return tuple(
        BurndownPoint(a.at, a.remaining, b.remaining) for a, b in zip(prs, issues, strict=True)
    )


def _among(rows: tuple[ItemRow, ...], refs: set[Ref]) -> tuple[ItemRow, ...]:
    return tuple(row for row in rows if row.ref in refs)


def _item_changes(
    cycle: Cycle, kind: ItemType, rows: tuple[ItemRow, ...]
) -> dict[ScopeChange, tuple[ItemRow, ...]]:
    return {each: _among(rows, set(refs)) for each, refs in cycle.items[kind].last_changes.items()}


def _keps_left(cycle: Cycle) -> tuple[KepProgress, ...]:
    latest = {number: steps[-1].progress for number, steps in cycle.kep_steps.items() if steps}
    return _keps(cycle, {number for number in latest if latest[number] is Progress.REMAINING})


def _kep_changes(cycle: Cycle) -> dict[ScopeChange, tuple[KepProgress, ...]]:
    return {each: _keps(cycle, numbers) for each, numbers in cycle.keps.last_changes.items()}


def _keps(cycle: Cycle, numbers: Collection[int]) -> tuple[KepProgress, ...]:
    by_number = {each.attempt.kep.number: each for each in cycle.kep_facts or ()}
    return tuple(_kep(by_number[number]) for number in sorted(numbers))


def _kep(facts: KepFacts) -> KepProgress:
    code = [link for link in facts.live(Role.CODE) if link.implements]
    return KepProgress(
        number=facts.attempt.kep.number,
        title=facts.attempt.kep.title,
        stage=facts.stage,
        merged=tuple(link.ref for link in code if link.state is State.MERGED),
        open=tuple(link.ref for link in code if link.state is State.OPEN),
        unknown=tuple(link.ref for link in code if link.state is None),
    )
