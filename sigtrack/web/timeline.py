"""Where a release's deadlines and the shown moment fall on the strip above a page."""

from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.schedule import Deadline, Phase, Schedule

_NAMED = {Phase.ENHANCEMENTS_FREEZE: "Enh. freeze", Phase.CODE_FREEZE: "Code freeze"}


@dataclass(frozen=True)
class TimelineMark:
    deadline: Deadline
    percent: float
    is_past: bool
    label: str | None  # the rest lie too close together to be named


@dataclass(frozen=True)
class Timeline:
    marks: list[TimelineMark]
    percent: float
    next: Deadline | None
    last: Deadline


def timeline(schedule: Schedule, as_of: datetime) -> Timeline | None:
    deadlines = schedule.deadlines
    if len({deadline.at for deadline in deadlines}) < 2:
        return None
    start, end = deadlines[0].at, deadlines[-1].at

    def percent(moment: datetime) -> float:
        return round(min(max((moment - start) / (end - start), 0), 1) * 100, 1)

    return Timeline(
        marks=[
            TimelineMark(d, percent(d.at), d.at <= as_of, _NAMED.get(d.name)) for d in deadlines
        ],
        percent=percent(as_of),
        next=next((deadline for deadline in deadlines if deadline.at >= as_of), None),
        last=deadlines[-1],
    )
