"""Score a signal against what happened, and decide whether it has earned a place on a page."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import sqrt
from statistics import NormalDist

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.wording import Labelled

FEWEST_FLAGS = 5
_Z = NormalDist().inv_cdf(0.90)  # one-sided


class Checkpoint(Labelled):
    ENHANCEMENTS_FREEZE = "enhancements_freeze"
    THREE_WEEKS_BEFORE_CODE_FREEZE = "three_weeks_before_code_freeze"


def checkpoints(schedule: Schedule) -> dict[Checkpoint, datetime]:
    """Return the checkpoints that the schedule has a date for."""
    found = {}
    if freeze := schedule.at(Phase.ENHANCEMENTS_FREEZE):
        found[Checkpoint.ENHANCEMENTS_FREEZE] = freeze
    if freeze := schedule.at(Phase.CODE_FREEZE):
        found[Checkpoint.THREE_WEEKS_BEFORE_CODE_FREEZE] = freeze - timedelta(weeks=3)
    return found


def latest_checkpoint(schedule: Schedule, as_of: datetime) -> Checkpoint | None:
    reached = {at: checkpoint for checkpoint, at in checkpoints(schedule).items() if at <= as_of}
    return reached[max(reached)] if reached else None


@dataclass(frozen=True, slots=True)
class SignalCounts:
    judged: int = 0  # KEPs whose signal and outcome are both known
    flagged: int = 0
    flagged_and_missed: int = 0
    missed: int = 0

    def __add__(self, other: "SignalCounts") -> "SignalCounts":
        return SignalCounts(
            self.judged + other.judged,
            self.flagged + other.flagged,
            self.flagged_and_missed + other.flagged_and_missed,
            self.missed + other.missed,
        )


def tally(trials: Collection[tuple[bool, bool]]) -> SignalCounts:
    """Each trial is whether the signal fired, and whether the KEP missed."""
    return SignalCounts(
        judged=len(trials),
        flagged=sum(fired for fired, _ in trials),
        flagged_and_missed=sum(fired and missed for fired, missed in trials),
        missed=sum(missed for _, missed in trials),
    )


@dataclass(frozen=True)
class Replay:
    """A replay scores one finished release at one checkpoint."""

    release: Release
    ended_at: datetime
    checkpoint: Checkpoint
    at: datetime
    in_flight: int
    outcome_unknown: int  # KEPs in flight that are in no tally
    tallies: dict[str, SignalCounts]  # by signal


@dataclass(frozen=True, slots=True)
class TrackRecord:
    """A rate is None where it would divide by zero."""

    judged: int
    flagged: int
    flagged_and_missed: int
    missed: int
    precision: float | None
    recall: float | None
    base_rate: float | None
    lift: float | None
    beats_base_rate: bool
    shows: bool  # it does, and most of the KEPs that it flagged did miss


def track_record(signal: str, replays: Iterable[Replay]) -> TrackRecord:
    total = sum((replay.tallies.get(signal, SignalCounts()) for replay in replays), SignalCounts())
    hits = total.flagged_and_missed
    precision, base_rate = _ratio(hits, total.flagged), _ratio(total.missed, total.judged)
    beats_base_rate = (
        total.flagged >= FEWEST_FLAGS
        and hits > 0  # with none, rounding can leave the bound a hair above zero
        and wilson_lower_bound(hits, total.flagged) > total.missed / total.judged
    )
    return TrackRecord(
        judged=total.judged,
        flagged=total.flagged,
        flagged_and_missed=hits,
        missed=total.missed,
        precision=precision,
        recall=_ratio(hits, total.missed),
        base_rate=base_rate,
        lift=precision / base_rate if precision is not None and base_rate else None,
        beats_base_rate=beats_base_rate,
        shows=beats_base_rate and 2 * hits > total.flagged,
    )


def wilson_lower_bound(hits: int, trials: int) -> float:
    """Return Wilson's bound, which unlike the normal one is cautious about five hits in five."""
    spread = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return (hits + _Z**2 / 2 - spread) / (trials + _Z**2)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
