"""Slip-risk signals: how each did in past releases, and which fire now with a record to show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sigtrack.domain.backtest import (
    Checkpoint,
    Replay,
    TrackRecord,
    checkpoints,
    latest_checkpoint,
    tally,
    track_record,
)
from sigtrack.domain.items import EventType, Ref
from sigtrack.domain.keps.dossier import Dossier
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.keps.signals import SIGNALS, SILENCE, Case, Reading
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.base import Report
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.dossiers import dossiers
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.reports.status.health import sync_health
from sigtrack.store import backtests, markers, trails


@dataclass(frozen=True)
class CheckpointResult:
    checkpoint: Checkpoint
    releases: tuple[Release, ...]  # those with a KEP in flight
    in_flight: int
    outcome_unknown: int
    signals: dict[str, TrackRecord]


@dataclass(frozen=True, kw_only=True)
class BacktestReport(Report):
    sig: str
    checkpoints: tuple[CheckpointResult, ...]
    replays: tuple[Replay, ...]


@dataclass(frozen=True, slots=True)
class SignalRow:
    name: str
    why: str
    checkpoint: Checkpoint  # at which `record` was measured
    record: TrackRecord


def backtest_report(scope: Scope) -> BacktestReport:
    replays = tuple(
        replay for release in scope.published_schedules for replay in _replays(scope, release)
    )
    return BacktestReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        checkpoints=tuple(_result(checkpoint, replays) for checkpoint in Checkpoint),
        replays=replays,
    )


def refresh_backtest(now: datetime) -> BacktestReport:
    """Measure over all SIGs, as one alone has too few KEPs, and keep the counts for the pages."""
    report = backtest_report(resolve_scope(ALL_SIGS, {}, now))
    backtests.save_replays(report.replays)
    return report


def readings(scope: Scope) -> list[tuple[int, dict[str, Reading]]]:
    """Every signal, for each KEP in flight. It is given the scope alone, so no outcome leaks in."""
    flying = [each for each in _owned(scope) if judge(each).outcome is not Outcome.MISSED]
    return [
        (case.dossier.attempt.kep.number, {name: read(case) for name, read in SIGNALS.items()})
        for case in _cases(flying, scope.as_of)
    ]


def proven_signals(found: Sequence[Dossier], as_of: datetime) -> list[tuple[SignalRow, ...]]:
    """For each dossier of one release, those that fire and beat the base rate, strongest first."""
    schedule = found[0].attempt.schedule if found else None
    is_running = schedule and not schedule.has_passed(Phase.RELEASE, as_of)
    checkpoint = latest_checkpoint(schedule, as_of) if schedule and is_running else None
    past = backtests.replays(checkpoint, as_of) if checkpoint else []
    records = {name: track_record(name, past) for name in SIGNALS}
    proven = [name for name, record in records.items() if record.beats_base_rate]
    if not (checkpoint and proven):
        return [() for _ in found]
    proven.sort(key=lambda name: records[name].lift or 0, reverse=True)
    # Timelines are the one costly input, and only one signal reads them.
    cases = _cases(found, as_of) if "owners_silent" in proven else [Case(x, ()) for x in found]
    return [
        tuple(
            SignalRow(name, reading.why, checkpoint, records[name])
            for name in proven
            if (reading := SIGNALS[name](case)).fired
        )
        for case in cases
    ]


def _replays(now: Scope, release: Release) -> Iterator[Replay]:
    schedule = now.schedule_of(release)
    ended_at = schedule.at(Phase.RELEASE)
    if ended_at is None or ended_at > now.as_of:
        return
    missed = _has_missed(replace(now, chosen_release=release))
    for checkpoint, at in checkpoints(schedule).items():
        flying = readings(replace(now, chosen_release=release, as_of=at))
        known = [(read, missed[number]) for number, read in flying if number in missed]
        tallies = {
            name: tally([(f, miss) for read, miss in known if (f := read[name].fired) is not None])
            for name in SIGNALS
        }
        if flying:
            unknown = len(flying) - len(known)
            yield Replay(release, ended_at, checkpoint, at, len(flying), unknown, tallies)


def _has_missed(scope: Scope) -> dict[int, bool]:
    """By KEP, where its outcome is known. Folders that share a number must agree."""
    outcomes: dict[int, Outcome] = {}
    for dossier in dossiers(release_work(scope).attempts, scope):
        number, outcome = dossier.attempt.kep.number, judge(dossier).outcome
        agrees = outcomes.get(number, outcome) is outcome
        outcomes[number] = outcome if agrees else Outcome.UNKNOWN
    return {
        n: each is Outcome.MISSED for n, each in outcomes.items() if each is not Outcome.UNKNOWN
    }


def _owned(scope: Scope) -> list[Dossier]:
    attempts = release_work(scope).attempts
    return dossiers([each for each in attempts if scope.covers(each.owners(scope.as_of))], scope)


def _cases(found: Sequence[Dossier], as_of: datetime) -> list[Case]:
    refs = {ref for dossier in found for ref in _items(dossier)}
    events = trails.timelines(refs, list(EventType), as_of - SILENCE, as_of)
    return [
        Case(dossier, tuple(event for ref in _items(dossier) for event in events.get(ref, ())))
        for dossier in found
    ]


def _items(dossier: Dossier) -> Iterator[Ref]:
    if issue := dossier.attempt.kep.issue:
        yield issue.ref
    yield from (link.ref for link in dossier.links if link.item)


def _result(checkpoint: Checkpoint, replays: Sequence[Replay]) -> CheckpointResult:
    its = [replay for replay in replays if replay.checkpoint is checkpoint]
    return CheckpointResult(
        checkpoint=checkpoint,
        releases=tuple(replay.release for replay in its),
        in_flight=sum(replay.in_flight for replay in its),
        outcome_unknown=sum(replay.outcome_unknown for replay in its),
        signals={name: track_record(name, its) for name in SIGNALS},
    )


def refresh_backtest_daily(now: datetime) -> None:
    """Not during a sync, when it would judge by half of the evidence for a day."""
    health, today = sync_health(now), now.date().isoformat()
    if (
        health.git.is_complete
        and not health.overall.progress
        and markers.read("backtested") != today
    ):
        markers.write("backtested", today)
        refresh_backtest(now)
