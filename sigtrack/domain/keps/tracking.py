"""Read what a tracking issue's timeline says about one release."""

from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.history.replay import Snapshot
from sigtrack.domain.keps.kep import TrackingIssue
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.times import BEGINNING, FOREVER


@dataclass(frozen=True)
class OptIn:
    at: datetime
    stage: Stage | None  # by the issue's label
    removed_at: datetime | None  # never the end-of-cycle wipe
    held_to_release: bool


def opt_in(issue: TrackingIssue, schedule: Schedule, labels: Labels) -> OptIn | None:
    """Return None if the issue never had the release's milestone together with the opt-in label."""
    milestone = schedule.release.milestone
    if milestone not in issue.milestones:
        return None
    label = labels.opt_in_for(schedule.release)
    wipe = schedule.release_day_starts or FOREVER
    # The last cycle's label can linger beside this one's milestone until both are wiped.
    starts = schedule.starts or BEGINNING
    cycle = [span for span in issue.spans if span.start < wipe]

    def is_in(now: Snapshot) -> bool:
        return now.milestone == milestone and label in now.labels

    # A `not_tracked` label that lingers from an earlier cycle means nothing. A new one does.
    inside, is_dropped = [], False
    for before, span in zip([None, *cycle], cycle, strict=False):
        was_clear = (
            before and is_in(before.snapshot) and labels.not_tracked not in before.snapshot.labels
        )
        is_dropped = labels.not_tracked in span.snapshot.labels and bool(is_dropped or was_clear)
        is_dropped = is_dropped and is_in(span.snapshot)
        if is_in(span.snapshot) and not is_dropped:
            inside.append(span)
    if not inside or inside[-1].end <= starts:
        return None
    last = inside[-1]

    def is_out(now: Snapshot, at: datetime) -> bool:
        # After code freeze a label that goes by itself is tidying, not a decision.
        return (
            now.milestone != milestone
            or labels.not_tracked in now.labels - last.snapshot.labels
            or not schedule.has_passed(Phase.CODE_FREEZE, at)
        )

    exits = [s for s in cycle if s.start >= last.end and is_out(s.snapshot, s.start)]
    # Back in the milestone without the label, it is neither surely in nor surely out.
    came_back = cycle[-1].snapshot.milestone == milestone and any(
        span.snapshot.milestone != milestone for span in exits
    )
    # With no release day to compare with, a removal and the wipe look the same.
    removed_at = exits[0].start if exits and not came_back and wipe != FOREVER else None
    stages = [stage for stage in Stage if labels.stage_prefix + stage in last.snapshot.labels]
    return OptIn(
        at=inside[0].start,
        stage=stages[-1] if stages else None,
        removed_at=removed_at,
        held_to_release=not exits and wipe <= issue.known_through,
    )
