"""A series is one of a group's recurring meetings, with the days on which it is held."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.entries import AboutMeeting, ActionItem, Cancellation, Entry, MeetingWeeks
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.meeting.calendar import Calendar, day_between, partner_of
from sigtrack.domain.rules import MeetingSettings
from sigtrack.domain.sigs import Meeting, Sig, Subproject
from sigtrack.domain.times import FOREVER
from sigtrack.store import entries, meeting_reports


@dataclass(frozen=True)
class MeetingSeries:
    sig: Sig
    as_of: datetime
    key: str | None = None  # it outlasts any rewording, and is None for the main meeting

    def sibling(self, key: str | None) -> "MeetingSeries":
        """Return another meeting of the SIG. Raise NotFoundError if it has no such meeting."""
        own, listed = self.own_key(key), self.sig.meetings_by_key
        if own and own not in listed and own not in self.ended:
            others = f" Choose from {', '.join(listed)}." if listed else ""
            raise NotFoundError(f"{self.sig.full_title} has no meeting {own[:40]!r}.{others}")
        return self if own == self.key else replace(self, key=own)

    def own_key(self, key: str | None) -> str | None:
        """Turn any key that a meeting has had into its lasting one, or None for the main one."""
        lasting = self.sig.lasting_key(key) if key else None
        return None if lasting == self._main_key else lasting

    def key_of(self, said: AboutMeeting) -> str | None:
        """Return the key of an entry's meeting. A subproject's retro reports to its own."""
        repo = said.repo if isinstance(said, ActionItem) and said.release else None
        return self.own_key(said.meeting or next(iter(self.sig.meetings_on(repo)), None))

    @cached_property
    def _main_key(self) -> str | None:
        return self.sig.main_key

    @cached_property
    def subproject(self) -> Subproject | None:
        """Return the subproject whose meeting it is, unless it is the whole SIG's."""
        return self.sig.subproject_of(self._as_configured) if self.key else None

    @cached_property
    def ended(self) -> dict[str, Meeting]:
        """Return the SIG's meetings that left records but are not in sigs.yaml."""
        name = self.sig.name
        named = {x.latest.content.meeting for x in entries.histories(AboutMeeting, sig=name)}
        named |= {report.meeting for report in meeting_reports.summaries(name)}
        keys = set(map(self.own_key, named))
        last = {
            x.keys[0]: Meeting(
                x.description or x.keys[0], None, None, None, None, subproject=x.subproject
            )
            for x in self.sig.ended_meetings
        }
        return {
            key: last.get(key) or Meeting(key, None, None, None, None)
            for key in sorted(filter(None, keys - self.sig.meetings_by_key.keys()))
        }

    @cached_property
    def calendar(self) -> Calendar | None:
        return Calendar.of(self.listing, {entry.content.day for entry in self.cancellations})

    @cached_property
    def day(self) -> date:
        """Return the day of today's meeting, or else the next. With no calendar, it is today."""
        calendar = self.calendar
        return calendar.day_of(calendar.coming(self.as_of)) if calendar else self.as_of.date()

    @cached_property
    def cancellations(self) -> list[Entry[Cancellation]]:
        entered = entries.in_force(self.as_of, Cancellation, sig=self.sig.name)
        return [x for x in entered if self.own_key(x.content.meeting) == self.key]

    @cached_property
    def listing(self) -> Meeting:
        """Return the meeting as sigs.yaml lists it, unless the settings or an editor differ."""
        meeting, partner = self._as_configured, self._partner
        # The first answer holds for earlier dates too, or past meetings would have no days.
        said = self._weeks_said(self.as_of)[-1:] or self._weeks_said(FOREVER)[:1]
        implied = self._day_between(partner._as_configured.anchor) if partner else None
        anchors = (self.settings.anchor, *said, meeting.anchor, implied)
        return replace(meeting, anchor=next(filter(None, anchors), None))

    @property
    def settings(self) -> MeetingSettings:
        """The settings are the main meeting's, but also fix the weeks of one that alternates."""
        chosen = settings.SIGTRACK.of_sig(self.sig.name).meeting
        if not self.key:
            return chosen
        follows_main = self._partner and not self._partner.key
        return MeetingSettings(anchor=self._day_between(chosen.anchor) if follows_main else None)

    @cached_property
    def _as_configured(self) -> Meeting:
        listed = self.sig.meetings_by_key
        if self.key:
            return listed.get(self.key) or self.ended[self.key]
        return self.settings.over(listed.get(self._main_key or ""))

    @cached_property
    def _partner(self) -> "MeetingSeries | None":
        key = partner_of(self.key or self._main_key or "", self.sig)
        return self.sibling(key) if key else None

    def _day_between(self, partners_day: date | None) -> date | None:
        if not self._partner:
            return None
        return day_between(partners_day, self._partner._as_configured, self._as_configured)

    def _weeks_said(self, as_of: datetime) -> list[date]:
        """Return a day of this meeting for each choice of its weeks, or of its partner's."""
        days: list[date | None] = []
        for entry in entries.in_force(as_of, MeetingWeeks, sig=self.sig.name):
            key = self.own_key(entry.content.meeting)
            if key == self.key:
                days.append(entry.content.day)
            elif self._partner and key == self._partner.key:
                days.append(self._day_between(entry.content.day))
        return list(filter(None, days))
