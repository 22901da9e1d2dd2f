"""Gather what people wrote for one of a SIG's meetings, and place each entry on its day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from django.utils.functional import cached_property

from sigtrack.domain.entries import (
    AboutMeeting,
    ActionItem,
    Cancellation,
    Decision,
    Entry,
    Topic,
    TopicOrder,
)
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.times import end_of_day
from sigtrack.reports.meeting.series import MeetingSeries
from sigtrack.reports.scope import Scope
from sigtrack.store import entries, meeting_reports
from sigtrack.store.meeting_reports import ReportSummary

M = TypeVar("M", bound=AboutMeeting)

LENGTH = timedelta(hours=1)  # sigs.yaml does not say how long a meeting takes


@dataclass(frozen=True)
class MeetingLog:
    scope: Scope

    @property
    def meeting(self) -> MeetingSeries:
        return self.scope.meeting

    def end(self, day: date) -> datetime:
        calendar = self.meeting.calendar
        return calendar.start_on(day) + LENGTH if calendar else self.end_of_day(day)

    def end_of_day(self, day: date) -> datetime:
        return end_of_day(day, self.meeting.calendar.zone if self.meeting.calendar else UTC)

    def day_at(self, moment: datetime) -> date:
        return self.meeting.calendar.day_of(moment) if self.meeting.calendar else moment.date()

    def is_over(self, day: date) -> bool:
        return self.end(day) < self.scope.as_of

    def first_day(self, day: date, written_at: datetime) -> date:
        """Return the first meeting from `day` on that was not over when a topic was written."""
        if not (calendar := self.meeting.calendar):
            return max(day, written_at.date())
        day = calendar.on_or_after(max(day, calendar.day_of(written_at - LENGTH)))
        return day if written_at <= self.end(day) else calendar.on_or_after(day + timedelta(1))

    def day_of(self, day: date, written_at: datetime) -> date:
        """Return the meeting that holds a decision or action item that was written for `day`."""
        if calendar := self.meeting.calendar:
            written = calendar.day_of(written_at)
            day = min([day, *(each for each in self._held_after_all if written <= each)])
            day = calendar.on_or_after(day) if day in calendar.cancelled else day
        return min(day, self.meeting.day)

    def topics_on(self, day: date) -> list[Entry[Topic]]:
        """Return a meeting's topics in order. Each is on every agenda until one reaches it."""
        end, found = self.end(day), []
        for history in self.topics:
            reached = self.reached.get(history.id, ())
            if day in reached:
                found.append(history.as_of(self.scope.as_of))
            elif history.added.at <= end and day <= max(reached, default=day):
                entry = history.in_notes(end, self.scope.as_of)
                if entry and entry.content.day <= day and not entry.content.afterwards:
                    found.append(entry)
        places = self._places(day)
        return sorted(filter(None, found), key=lambda entry: places.get(entry.id, len(places)))

    def was_held(self, day: date) -> bool:
        """Tell whether a meeting has decisions, which no other meeting can take over."""
        return any(day == decided for _, decided in self.decisions) or any(
            entry.content.afterwards for entry in self.topics_on(day)
        )

    def later_topics(self) -> Iterator[tuple[date, Entry[Topic]]]:
        """Yield each topic that waits for a meeting after the one at hand, with its day."""
        for history in self.topics:
            entry = history.as_of(self.scope.as_of)
            if entry and not entry.retracted_at and entry.id not in self.reached:
                day = self.first_day(entry.content.day, entry.added_at)
                if day > self.meeting.day:
                    yield day, entry

    @cached_property
    def topics(self) -> list[EntryHistory[Topic]]:
        return self._of_this_meeting(Topic)

    @cached_property
    def actions(self) -> list[EntryHistory[ActionItem]]:
        """Return the meeting's action items. A retro's come to its project's main meeting."""
        return self._of_this_meeting(ActionItem)

    @cached_property
    def decisions(self) -> dict[tuple[str, date], list[Entry[Decision]]]:
        """Return the decisions by their topic's id and their meeting's day."""
        ours, found = {history.id for history in self.topics}, defaultdict(list)
        for entry in entries.in_force(self.scope.as_of, Decision, sig=self.scope.sig.name):
            if (said := entry.content).topic_id in ours:
                found[said.topic_id, self.day_of(said.day, entry.added_at)].append(entry)
        return dict(found)

    @cached_property
    def reached(self) -> dict[str, set[date]]:
        """Return the days on which each topic was discussed, by its id."""
        found = defaultdict(set)
        for topic_id, day in self.decisions:
            found[topic_id].add(day)
        cancelled = self.meeting.calendar.cancelled if self.meeting.calendar else ()
        for day, action in self.raised:
            if action.topic_id and action.day not in cancelled:
                found[action.topic_id].add(day)
        for history in self.topics:
            entry = history.as_of(self.scope.as_of)
            if entry and entry.content.afterwards and not entry.retracted_at:
                found[entry.id].add(self.day_of(entry.content.day, entry.added_at))
        return dict(found)

    @cached_property
    def days_with_notes(self) -> set[date]:
        return {day for day, _ in self.raised}.union(*self.reached.values())

    @cached_property
    def stored_reports(self) -> dict[datetime, ReportSummary]:
        """Return the meeting's stored reports by when it began, newest first."""
        scope = self.scope
        held = meeting_reports.summaries(scope.sig.name)
        return {
            x.meeting_at: x for x in held if scope.meeting.own_key(x.meeting) == scope.meeting.key
        }

    @cached_property
    def stored(self) -> dict[date, ReportSummary]:
        """Return the reports that had been stored by the scope's moment, by their day."""
        held = reversed(self.stored_reports.items())
        return {self.day_at(at): x for at, x in held if x.stored_at <= self.scope.as_of}

    @cached_property
    def raised(self) -> list[tuple[date, ActionItem]]:
        """Return each action item that is in the notes of the meeting that raised it."""
        return [
            (day, entry.content)
            for history in self.actions
            if (written_for := history.latest.content.day)
            for day in [self.day_of(written_for, history.added.at)]
            if (entry := history.in_notes(self.end(day), self.scope.as_of))
        ]

    @cached_property
    def _held_after_all(self) -> set[date]:
        """Return the days whose cancellation was undone in time for the meeting."""
        calendar = self.meeting.calendar
        return {
            said.day
            for history in self._of_this_meeting(Cancellation)
            for said in history.contents
            if calendar and calendar.meets_on(said.day)
            if history.changes[-1].at <= self.end_of_day(said.day)
        }

    def _places(self, day: date) -> dict[str, int]:
        """Return the chair's order on that day, which ordering a later agenda must not change."""
        end = min(self.end_of_day(day), self.scope.as_of)
        orders = (history.as_of(end) for history in reversed(self._of_this_meeting(TopicOrder)))
        ids = next((x.content.topic_ids for x in orders if x and not x.retracted_at), ())
        return {uid: place for place, uid in enumerate(ids)}

    def _of_this_meeting(self, kind: type[M]) -> list[EntryHistory[M]]:
        scope = self.scope
        entered = entries.histories(kind, sig=scope.sig.name)
        return [x for x in entered if scope.meeting.key_of(x.latest.content) == scope.meeting.key]


class MeetingLogs:
    """This gives the log of any meeting of any SIG, and works each out once."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._logs: dict[tuple[str, str | None, str | None], MeetingLog] = {}

    def of(self, said: AboutMeeting) -> MeetingLog:
        if (key := (said.sig, said.meeting, getattr(said, "repo", None))) not in self._logs:
            scope = self._scope.for_sig(said.sig)
            self._logs[key] = MeetingLog(scope.for_meeting(scope.meeting.key_of(said)))
        return self._logs[key]
