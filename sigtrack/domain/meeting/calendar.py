"""When a SIG meets. Times follow the meeting's own zone, and so its daylight saving."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from sigtrack.domain.sigs import Meeting

_WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Calendar:
    weekday: int
    starts: time
    zone: ZoneInfo
    every_weeks: int = 1
    anchor: date | None = None  # the day of any one meeting, which says which weeks it takes
    cancelled: Collection[date] = ()

    @classmethod
    def of(
        cls, meeting: Meeting | None, anchor: date | None = None, cancelled: Collection[date] = ()
    ) -> "Calendar | None":
        if meeting is None or meeting.weekday is None or meeting.starts is None or not meeting.zone:
            return None
        zone = ZoneInfo(meeting.zone)
        return cls(
            meeting.weekday, meeting.starts, zone, meeting.every_weeks or 1, anchor, cancelled
        )

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def previous(self, as_of: datetime) -> datetime:
        """When the last meeting before `as_of`'s day began.

        On the day of a meeting, before or during the call, that is the one before it.
        """
        # With no anchor we cannot tell which weeks it takes, and too wide a window loses nothing.
        unsure = 0 if self.anchor else self.every_weeks - 1
        return next(self._held(self.day_of(as_of) - timedelta(days=1) - unsure * _WEEK, -1))

    def coming(self, as_of: datetime) -> datetime:
        """When the meeting on `as_of`'s day, or else the next, begins."""
        return next(self._held(self.day_of(as_of), +1))

    def meets_on(self, day: date) -> bool:
        return self.day_of(next(self._held(day, +1))) == day

    def after(self, meeting_at: datetime) -> datetime:
        return next(self._held(self.day_of(meeting_at) + timedelta(days=1), +1))

    def _held(self, start: date, direction: int) -> Iterator[datetime]:
        first = start + direction * timedelta(direction * (self.weekday - start.weekday()) % 7)
        for day in (first + direction * weeks * _WEEK for weeks in count()):
            weeks = (day - self.anchor + timedelta(days=3)).days // 7 if self.anchor else 0
            if weeks % self.every_weeks == 0 and day not in self.cancelled:
                yield datetime.combine(day, self.starts, self.zone).astimezone(UTC)


def previous_meeting(calendar: Calendar | None, as_of: datetime) -> datetime:
    return calendar.previous(as_of) if calendar else as_of - _WEEK
