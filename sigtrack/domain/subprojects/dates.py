"""Make a schedule for a subproject's release from its tag, or from the day that it is due."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.domain.times import end_of_day_anywhere, format_day

_CYCLES_COMPARED = 5
_FEWEST_CYCLES = 2


@dataclass(frozen=True, slots=True)
class Due:
    """This is the day on which a release is expected, and who says so."""

    day: date
    source: str  # completes "The release day is …"
    is_estimate: bool = False

    @property
    def at(self) -> datetime:
        return end_of_day_anywhere(self.day)

    def in_words(self, *, is_overdue: bool) -> str:
        day = format_day(self.day)
        if not is_overdue:
            return f"The release day, {day}, is {self.source}."
        return f"It is overdue, as far as is known. Its day, {day}, was {self.source}."


def following(release: Release, known: Collection[Release], begun: Collection[Release]) -> Release:
    """Return the release after this one: the next minor, unless work has begun on the next major.

    A milestone or a plan for 1.0 can stand for years before that is next.
    """
    major = Release(release.major + 1, 0)
    counts_majors = release.minor == 0 and Release(release.major - 1, 0) in known
    skips = release + 1 not in known and (major in begun or counts_majors)
    return major if skips else release + 1


def estimate(tagged: Mapping[Release, datetime], ahead: int) -> Due | None:
    """Guess the day of the release that comes so many after the last, from the recent cycles."""
    times = sorted(tagged.values())[-_CYCLES_COMPARED - 1 :]
    cycles = [(later - earlier).days for earlier, later in pairwise(times)]
    if len(cycles) < _FEWEST_CYCLES:
        return None
    days = round(median(cycles))
    source = f"estimated from its last {len(cycles)} cycles, which took about {days} days"
    return Due(times[-1].date() + timedelta(days * ahead), source, is_estimate=True)


def schedule(
    release: Release, began: datetime | None, code_freeze: date | None, out: datetime | Due | None
) -> Schedule:
    """A cycle begins with the release before. `out` is the time of the tag, if there is one."""
    deadlines = [Deadline(Phase.CYCLE_START, began.date(), began, False)] if began else []
    if code_freeze:
        freeze = end_of_day_anywhere(code_freeze)
        deadlines.append(Deadline(Phase.CODE_FREEZE, code_freeze, freeze, True))
    if out:
        day, at = (out.day, out.at) if isinstance(out, Due) else (out.date(), out)
        # A date that was given for the cycle says nothing once the release has come before it.
        deadlines = [x for x in deadlines if x.at <= at] + [Deadline(Phase.RELEASE, day, at, False)]
    return Schedule(release, tuple(sorted(deadlines, key=lambda deadline: deadline.at)))
