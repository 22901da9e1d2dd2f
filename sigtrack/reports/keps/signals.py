"""Find the signs of slip risk that a KEP shows now, with their record in past releases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.items import EventType, Ref
from sigtrack.domain.keps.backtest import Checkpoint, TrackRecord, latest_checkpoint, track_record
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.signals import SIGNALS, SILENCE, SignalInput
from sigtrack.domain.schedule import Phase
from sigtrack.store.items import by_ref
from sigtrack.store.keps import backtests


@dataclass(frozen=True, slots=True)
class SignalRow:
    name: str
    why: str
    checkpoint: Checkpoint  # the checkpoint at which `record` was measured
    record: TrackRecord


def proven_signals(found: Sequence[KepFacts], as_of: datetime) -> list[tuple[SignalRow, ...]]:
    """Return each KEP's signals that fire and have mostly been right, strongest first.

    All the KEPs are of one release.
    """
    # The record is Kubernetes', and says nothing of a subproject.
    schedule = found[0].attempt.schedule if found and not found[0].attempt.kep.subproject else None
    is_running = schedule and not schedule.has_passed(Phase.RELEASE, as_of)
    checkpoint = latest_checkpoint(schedule, as_of) if schedule and is_running else None
    past = backtests.replays(checkpoint, as_of) if checkpoint else []
    records = {name: track_record(name, past) for name in SIGNALS}
    proven = [name for name, record in records.items() if record.shows]
    if not (checkpoint and proven):
        return [() for _ in found]
    proven.sort(key=lambda name: records[name].lift or 0, reverse=True)
    # Timelines are the one costly input, and only one signal reads them.
    cases = (
        cases_of(found, as_of) if "owners_silent" in proven else [SignalInput(x, ()) for x in found]
    )
    return [
        tuple(
            SignalRow(name, reading.why, checkpoint, records[name])
            for name in proven
            if (reading := SIGNALS[name](case)).fired
        )
        for case in cases
    ]


def cases_of(found: Sequence[KepFacts], as_of: datetime) -> list[SignalInput]:
    refs = {ref for facts in found for ref in _items(facts)}
    events = by_ref.timelines(refs, tuple(EventType), as_of - SILENCE, as_of)
    return [
        SignalInput(facts, tuple(event for ref in _items(facts) for event in events.get(ref, ())))
        for facts in found
    ]


def _items(facts: KepFacts) -> Iterator[Ref]:
    if issue := facts.attempt.kep.issue:
        yield issue.ref
    yield from (link.ref for link in facts.links if link.item)
