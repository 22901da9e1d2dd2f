"""Report how each sign of slip risk did in past releases, and how the merge forecast did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.forecast.odds import Record
from sigtrack.domain.keps.backtest import (
    Checkpoint,
    Replay,
    TrackRecord,
    checkpoints,
    tally,
    track_record,
)
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.keps.signals import SIGNALS, SignalResult
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, source_gaps
from sigtrack.reports.forecast import yearly_records
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.signals import cases_of
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store.cache import memoizing
from sigtrack.store.keps import backtests


@dataclass(frozen=True)
class CheckpointResult:
    checkpoint: Checkpoint
    releases: tuple[Release, ...]  # those with a KEP in flight
    in_flight: int
    outcome_unknown: int
    signals: dict[str, TrackRecord]


@dataclass(frozen=True)
class YearOfForecasts:
    repo: str
    year: int
    record: Record


@dataclass(frozen=True, kw_only=True)
class BacktestReport(Report):
    sig: str
    checkpoints: tuple[CheckpointResult, ...]
    replays: tuple[Replay, ...]
    merge_forecasts: tuple[YearOfForecasts, ...]


def backtest_report(scope: Scope) -> BacktestReport:
    replays = tuple(
        replay for release in scope.releases.published for replay in _replays(scope, release)
    )
    return BacktestReport(
        as_of=scope.as_of,
        git_gaps=source_gaps(NEEDED_EVERY_WEEK, scope.as_of),
        sig=scope.sig.name,
        checkpoints=tuple(_result(checkpoint, replays) for checkpoint in Checkpoint),
        replays=replays,
        merge_forecasts=tuple(
            YearOfForecasts(repo, year, record)
            for repo, year, record in yearly_records(scope.as_of)
            if scope.selection.includes(repo)
        ),
    )


@memoizing()
def refresh_backtest(now: datetime) -> BacktestReport:
    """Measure over all SIGs, as one alone has too few KEPs, and keep the counts for the pages."""
    report = backtest_report(resolve_scope(ALL_SIGS, {}, now))
    backtests.save_replays(report.replays)
    return report


def readings(scope: Scope) -> list[tuple[int, dict[str, SignalResult]]]:
    """Read every signal of each KEP in flight, from the scope alone so that no outcome leaks in."""
    flying = [each for each in _owned(scope) if judge(each).outcome is not Outcome.MISSED]
    return [
        (case.facts.attempt.kep.number, {name: read(case) for name, read in SIGNALS.items()})
        for case in cases_of(flying, scope.as_of)
    ]


def _replays(now: Scope, release: Release) -> Iterator[Replay]:
    schedule = now.releases.schedule_of(release, [now.sig.name])
    ended_at = schedule.at(Phase.RELEASE)
    if ended_at is None or ended_at > now.as_of:
        return
    missed = _has_missed(now.but(release=release))
    for checkpoint, at in checkpoints(schedule).items():
        flying = readings(now.but(release=release, as_of=at))
        known = [(read, missed[number]) for number, read in flying if number in missed]
        tallies = {
            name: tally([(f, miss) for read, miss in known if (f := read[name].fired) is not None])
            for name in SIGNALS
        }
        if flying:
            unknown = len(flying) - len(known)
            yield Replay(release, ended_at, checkpoint, at, len(flying), unknown, tallies)


def _has_missed(scope: Scope) -> dict[int, bool]:
    """Tell for each KEP whose outcome is known whether it missed.

    Folders that share a number must agree.
    """
    outcomes: dict[int, Outcome] = {}
    for facts in gather_facts(release_work(scope).attempts, scope):
        number, outcome = facts.attempt.kep.number, judge(facts).outcome
        agrees = outcomes.get(number, outcome) is outcome
        outcomes[number] = outcome if agrees else Outcome.UNKNOWN
    return {
        n: each is Outcome.MISSED for n, each in outcomes.items() if each is not Outcome.UNKNOWN
    }


def _owned(scope: Scope) -> list[KepFacts]:
    attempts = release_work(scope).attempts
    return gather_facts(
        [each for each in attempts if scope.covers(each.owners(scope.as_of))], scope
    )


def _result(checkpoint: Checkpoint, replays: Sequence[Replay]) -> CheckpointResult:
    its = [replay for replay in replays if replay.checkpoint is checkpoint]
    return CheckpointResult(
        checkpoint=checkpoint,
        releases=tuple(replay.release for replay in its),
        in_flight=sum(replay.in_flight for replay in its),
        outcome_unknown=sum(replay.outcome_unknown for replay in its),
        signals={name: track_record(name, its) for name in SIGNALS},
    )
