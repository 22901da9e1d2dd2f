"""One SIG over several releases, or every SIG in one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import median

from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import reach
from sigtrack.domain.retro.pace import Pace, pace
from sigtrack.domain.sigs import ALL_SIGS, match_sig
from sigtrack.reports.base import Report
from sigtrack.reports.keps.attempts import release_attempts
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    UNKNOWN,
    Column,
    Medium,
    Table,
    kep_link,
)
from sigtrack.store.items.by_sig import paces
from sigtrack.store.keps import keps

RELEASES_SHOWN = 6
_STUCK_AFTER = 3  # releases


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
    carried_over: int  # had missed the release before
    pace: Pace | None  # of pull requests opened in the cycle; None if they were not fetched


@dataclass(frozen=True, slots=True)
class StuckKep:
    number: int
    title: str
    sig: str | None
    beta_since: Release
    releases: int


_STUCK_COLUMNS: tuple[Column[StuckKep], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("By its kep.yaml", lambda kep: f"Beta since {kep.beta_since}", Medium.PAGE),
    Column("SIG", lambda kep: kep.sig or UNKNOWN, Medium.EXPORT),
    Column("Beta since", lambda kep: str(kep.beta_since), Medium.EXPORT),
    Column("Releases", lambda kep: kep.releases, Medium.EXPORT),
)


@dataclass(frozen=True, kw_only=True)
class TrendsReport(Report):
    sig: str
    release: Release | None
    rows: tuple[TrendRow, ...]
    graduated: int  # KEPs whose kep.yaml gives both an alpha and a stable release
    alpha_to_stable: float | None  # their median, in releases
    stuck_in_beta: tuple[StuckKep, ...]

    @property
    def most_proposed(self) -> int:
        return max((row.proposed for row in self.rows), default=0)

    def tables(self) -> list[Table[StuckKep]]:
        return [Table("stuck", "Stuck in beta", _STUCK_COLUMNS, self.stuck_in_beta, not self.rows)]


def trends_report(scope: Scope) -> TrendsReport:
    release = scope.release
    known = [r for r in sorted(scope.published_schedules) if release and r <= release]
    shown = known[-1:] if scope.sig.name == ALL_SIGS else known[-RELEASES_SHOWN:]
    files = [
        (n, m) for n, m in keps.current_metadata(scope.as_of) if scope.covers([m.owning_sig or ""])
    ]
    spans = [
        span for _, metadata in files if release and (span := _alpha_to_stable(metadata, release))
    ]
    stuck = [each for number, m in files if release and (each := _stuck(number, m, release))]
    return TrendsReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        release=release,
        rows=_rows(shown, scope) if shown else (),
        graduated=len(spans),
        alpha_to_stable=median(spans) if spans else None,
        stuck_in_beta=tuple(sorted(stuck, key=lambda each: (each.beta_since, each.number))),
    )


def _rows(shown: Sequence[Release], scope: Scope) -> tuple[TrendRow, ...]:
    as_of = scope.as_of
    attempts = release_attempts([shown[0] + -1, *shown], scope)
    ours = [each for each in attempts if scope.covers(each.owners(as_of))]
    found = outcome_facts(ours, scope)
    judged = [(facts, judge(facts)) for facts in found]
    missed = {
        (facts.attempt.kep.number, facts.attempt.release)
        for facts, judgement in judged
        if judgement.outcome is Outcome.MISSED
    }
    groups: dict[tuple[str, Release], list[tuple[KepFacts, Judgement]]] = defaultdict(list)
    if scope.sig.name != ALL_SIGS:
        groups.update({(scope.sig.name, release): [] for release in shown})
    for facts, judgement in judged:
        owner = next(iter(facts.attempt.owners(as_of)), "")
        sig = match_sig(owner) if scope.sig.name == ALL_SIGS else scope.sig.name
        if sig and facts.attempt.release in shown:
            groups[sig, facts.attempt.release].append((facts, judgement))
    return tuple(
        _row(
            groups[sig, release], missed, replace(scope.for_sig(sig), chosen_release=release), scope
        )
        for sig, release in sorted(groups)
    )


def _row(
    found: Sequence[tuple[KepFacts, Judgement]],
    missed: Collection[tuple[int, Release]],
    of: Scope,
    scope: Scope,
) -> TrendRow:
    assert of.chosen_release
    release, as_of = of.chosen_release, scope.as_of
    outcomes = [judgement.outcome for _, judgement in found]
    tracked = [reach(facts, judgement).tracked for facts, judgement in found]
    start = scope.schedule_of(release).starts
    end = min(scope.schedule_of(release + 1).starts or as_of, as_of)
    pulls = paces(of.release_selection, start, end, as_of) if start else []
    return TrendRow(
        sig=of.sig.name,
        release=release,
        proposed=len(found),
        tracked=tracked.count(True),
        tracked_unknown=tracked.count(None),
        shipped=outcomes.count(Outcome.SHIPPED),
        missed=outcomes.count(Outcome.MISSED),
        unknown=outcomes.count(Outcome.UNKNOWN),
        carried_over=sum((d.attempt.kep.number, release + -1) in missed for d, _ in found),
        pace=pace(pulls, as_of) if pulls else None,
    )


def _alpha_to_stable(metadata: KepMetadata, release: Release) -> int | None:
    alpha, stable = (metadata.milestones.get(stage) for stage in (Stage.ALPHA, Stage.STABLE))
    if metadata.stage is Stage.STABLE and alpha and stable and alpha < stable <= release:
        return stable.minor - alpha.minor
    return None


def _stuck(number: int, metadata: KepMetadata, release: Release) -> StuckKep | None:
    beta = metadata.milestones.get(Stage.BETA)
    is_alive = metadata.status in (KepStatus.IMPLEMENTABLE, KepStatus.IMPLEMENTED)
    stable, latest = metadata.milestones.get(Stage.STABLE), metadata.latest_milestone
    if stable and latest and stable <= latest:  # its authors moved on, and forgot `stage`
        return None
    if metadata.stage is Stage.BETA and is_alive and beta and beta + _STUCK_AFTER <= release:
        return StuckKep(
            number, metadata.title, metadata.owning_sig, beta, release.minor - beta.minor
        )
    return None
