"""Work out when a SIG meets. Times follow the meeting's own zone, and so its daylight saving."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from sigtrack.domain.sigs import Meeting, Monthly, Sig, topic_words

_WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Calendar:
    weekday: int
    starts: time
    zone: ZoneInfo
    every_weeks: int = 1
    anchor: date | None = None
    monthly: Monthly | None = None
    cancelled: Collection[date] = ()

    @classmethod
    def of(cls, meeting: Meeting | None, cancelled: Collection[date] = ()) -> "Calendar | None":
        if meeting is None or meeting.weekday is None or meeting.starts is None or not meeting.zone:
            return None
        return cls(
            weekday=meeting.weekday,
            starts=meeting.starts,
            zone=ZoneInfo(meeting.zone),
            every_weeks=meeting.every_weeks or 1,
            anchor=meeting.anchor,
            monthly=meeting.monthly,
            cancelled=cancelled,
        )

    @property
    def needs_anchor(self) -> bool:
        return self.monthly.nth is None if self.monthly else self.every_weeks > 1

    @property
    def knows_weeks(self) -> bool:
        """Tell whether the meeting's weeks are known. If not, any week may have a meeting."""
        return bool(self.anchor) or not self.needs_anchor

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def start_on(self, day: date) -> datetime:
        return datetime.combine(day, self.starts, self.zone).astimezone(UTC)

    def previous(self, as_of: datetime) -> datetime:
        """Return when the last meeting before `as_of`'s day began.

        On the day of a meeting, before or during the call, that is the one before it.
        """
        # Where the weeks are not known, too wide a window loses nothing.
        unsure = 0 if self.knows_weeks else (5 if self.monthly else self.every_weeks) - 1
        return next(self._held(self.day_of(as_of) - timedelta(days=1) - unsure * _WEEK, -1))

    def coming(self, as_of: datetime) -> datetime:
        """Return when the meeting on `as_of`'s day, or else the next, begins."""
        return next(self._held(self.day_of(as_of), +1))

    def meets_on(self, day: date) -> bool:
        return self.on_or_after(day) == day

    def on_or_after(self, day: date) -> date:
        return self.day_of(next(self._held(day, +1)))

    def after(self, meeting_at: datetime) -> datetime:
        return next(self._held(self.day_of(meeting_at) + timedelta(days=1), +1))

    def before(self, day: date) -> date:
        """Return the last day before this one that had a meeting, or may have had."""
        return self.day_of(next(self._held(day - timedelta(days=1), -1)))

    def _held(self, start: date, direction: int) -> Iterator[datetime]:
        first = start + direction * timedelta(direction * (self.weekday - start.weekday()) % 7)
        for day in (first + direction * weeks * _WEEK for weeks in count()):
            if self._takes(day) and day not in self.cancelled:
                yield self.start_on(day)

    def _takes(self, day: date) -> bool:
        if self.monthly and self.monthly.nth and self.monthly.weekday is not None:
            counted = day - timedelta((self.weekday - self.monthly.weekday) % 7)
            return _is_nth(counted, self.monthly.nth)
        if self.anchor is None:
            return True
        if self.monthly:
            return _is_nth(day, -1 if self.anchor.day > 28 else (self.anchor.day + 6) // 7)
        # The anchor may be a day or two off, as when it was given in another zone.
        return (day - self.anchor + timedelta(days=3)).days // 7 % self.every_weeks == 0


def _is_nth(day: date, nth: int) -> bool:
    """Tell whether the day is the nth with its weekday in its month. The last is -1."""
    return (day + _WEEK).month != day.month if nth < 0 else (day.day + 6) // 7 == nth


def previous_meeting(calendar: Calendar | None, as_of: datetime) -> datetime:
    return calendar.previous(as_of) if calendar else as_of - _WEEK


def partner_of(key: str, sig: Sig) -> str | None:
    """Return the key of the meeting that alternates with this one, whichever of them says so."""
    named = {each: _named_by(each, sig) for each in sig.meetings_by_key}
    return named.get(key) or next((each for each in named if named[each] == key), None)


def day_between(day: date | None, of: Meeting, other: Meeting) -> date | None:
    """Turn a day on which one meeting is held into a day of the other, if their periods allow."""
    weeks = of.every_weeks
    if not day or not weeks or weeks % 2 or weeks != other.every_weeks:
        return None
    if of.weekday is None or other.weekday is None:
        return None
    # The day may be a little off, as when it was given in another zone.
    held = day + timedelta((of.weekday - day.weekday() + 3) % 7 - 3)
    return held + timedelta(other.weekday - of.weekday, weeks=weeks // 2)


def _named_by(key: str, sig: Sig) -> str | None:
    meetings = sig.meetings_by_key
    if (name := meetings[key].alternates_with) is None:
        return None
    meetings = {k: x for k, x in meetings.items() if x.subproject == meetings[key].subproject}
    wanted, main = topic_words(name, sig.name), next(iter(meetings))
    if not wanted and key != main:
        return main
    # The name may be one from before a rewording, which lives on as a key.
    spare_words = {
        other: min(spare)
        for other, meeting in meetings.items()
        for names in [[topic_words(x, sig.name) for x in (meeting.description, *meeting.keys)]]
        if other != key and (spare := [len(words - wanted) for words in names if wanted <= words])
    }
    best = [other for other, spare in spare_words.items() if spare == min(spare_words.values())]
    return best[0] if len(best) == 1 else None
