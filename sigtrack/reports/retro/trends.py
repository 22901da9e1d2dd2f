"""One SIG over several releases, or every SIG in one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import median

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import reach
from sigtrack.domain.retro.pace import Pace, pace
from sigtrack.domain.retro.stages import LONG_IN_BETA, stages_reached
from sigtrack.domain.sigs import ALL_SIGS, match_sig
from sigtrack.reports.base import WITH_THE_WEBSITE, Report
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
    pace: Pace | None  # of pull requests opened in the cycle; None if they were not fetched


@dataclass(frozen=True, slots=True)
class StuckKep:
    number: int
    title: str
    sig: str | None
    beta_since: Release
    releases: int
    has_a_gate: bool  # or else its kep.yaml may only be stale


_STUCK_COLUMNS: tuple[Column[StuckKep], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("Stage", lambda kep: f"Beta since {kep.beta_since}", Medium.PAGE),
    Column("According to", lambda kep: "its gate" if kep.has_a_gate else "kep.yaml"),
    Column("SIG", lambda kep: kep.sig or UNKNOWN, Medium.EXPORT),
    Column("Beta since", lambda kep: str(kep.beta_since), Medium.EXPORT),
    Column("Releases", lambda kep: kep.releases, Medium.EXPORT),
)


@dataclass(frozen=True, kw_only=True)
class TrendsReport(Report):
    reads = WITH_THE_WEBSITE

    sig: str
    release: Release | None
    rows: tuple[TrendRow, ...]
    graduated: int  # KEPs that have been both alpha and stable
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
    judged = _judged(shown, scope) if shown else []
    reached = _stages_reached(judged, release, scope) if release else []
    spans = [
        at[Stage.STABLE].minor - at[Stage.ALPHA].minor
        for _, _, at in reached
        if Stage.ALPHA in at and at[Stage.ALPHA] < at.get(Stage.STABLE, at[Stage.ALPHA])
    ]
    stuck = [
        each for n, file, at in reached if release and (each := _stuck(n, file, at, release, scope))
    ]
    return TrendsReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        release=release,
        rows=_rows(judged, shown, scope),
        graduated=len(spans),
        alpha_to_stable=median(spans) if spans else None,
        stuck_in_beta=tuple(sorted(stuck, key=lambda each: (each.beta_since, each.number))),
    )


def _judged(shown: Sequence[Release], scope: Scope) -> list[tuple[KepFacts, Judgement]]:
    attempts = release_attempts([shown[0] + -1, *shown], scope)
    ours = [each for each in attempts if scope.covers(each.owners(scope.as_of))]
    return [(facts, judge(facts)) for facts in outcome_facts(ours, scope)]


def _rows(
    judged: Sequence[tuple[KepFacts, Judgement]], shown: Sequence[Release], scope: Scope
) -> tuple[TrendRow, ...]:
    as_of = scope.as_of
    missed = {
        (facts.attempt.kep.number, facts.attempt.stage, facts.attempt.release)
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
    missed: Collection[tuple[int, Stage | None, Release]],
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
        in_progress=outcomes.count(Outcome.IN_PROGRESS),
        carried_over=sum(
            (x.attempt.kep.number, x.attempt.stage, release + -1) in missed for x, _ in found
        ),
        pace=pace(pulls, as_of) if pulls else None,
    )


def _stages_reached(
    judged: Sequence[tuple[KepFacts, Judgement]], release: Release, scope: Scope
) -> list[tuple[int, KepMetadata, dict[Stage, Release]]]:
    """When each of the SIG's KEPs came to each stage, up to the release."""
    outcomes: dict[int, list[tuple[Attempt, Outcome]]] = defaultdict(list)
    for facts, judgement in judged:
        outcomes[facts.attempt.kep.number].append((facts.attempt, judgement.outcome))
    return [
        (number, file, stages_reached(number, file, outcomes[number], scope.public_record, release))
        for number, file in keps.current_metadata(scope.as_of)
        if scope.covers([file.owning_sig or ""])
    ]


def _stuck(
    number: int, file: KepMetadata, reached: dict[Stage, Release], release: Release, scope: Scope
) -> StuckKep | None:
    beta = reached.get(Stage.BETA)
    is_alive = file.status in (KepStatus.IMPLEMENTABLE, KepStatus.IMPLEMENTED)
    is_past_it = not reached.keys() <= {Stage.ALPHA, Stage.BETA}
    if is_alive and beta and not is_past_it and beta + LONG_IN_BETA <= release:
        gates = scope.public_record.own_gates(
            number, (x.name.lower() for x in file.promotable_gates)
        )
        return StuckKep(
            number, file.title, file.owning_sig, beta, release.minor - beta.minor, bool(gates)
        )
    return None
