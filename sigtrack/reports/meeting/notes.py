"""What people wrote for one meeting: its topics, decisions and action items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from sigtrack.domain.entries import Decision, Entry, Topic
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.times import format_day
from sigtrack.reports.base import Report
from sigtrack.reports.meeting.actions import ActionRow, action_rows, action_table
from sigtrack.reports.meeting.subjects import Subject, subjects
from sigtrack.reports.meeting.topics import (
    all_topics,
    days_discussed,
    end_of_meeting_day,
    topics_on,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Cell, Column, Link, Table
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class DecisionRow:
    id: str
    author: str
    text: str | None


@dataclass(frozen=True, slots=True)
class TopicRow:
    id: str
    author: str
    text: str
    day: date  # for which it was brought
    is_carried: bool  # from an earlier meeting
    subjects: tuple[Subject, ...]
    is_discussed: bool
    is_left_over: bool  # its meeting is over, and did not reach it
    decisions: tuple[DecisionRow, ...]

    @property
    def headline(self) -> str:
        return self.text.splitlines()[0]

    @property
    def details(self) -> list[str]:
        return [line for line in self.text.splitlines()[1:] if line.strip()]

    @property
    def outcomes(self) -> list[str]:
        if decided := [f"Decided: {each.text}" for each in self.decisions if each.text]:
            return decided
        if self.is_discussed:
            return ["Discussed"]
        if self.is_left_over:
            return ["Not reached, so it moved to the next meeting"]
        return [f"Carried over from {format_day(self.day)}"] if self.is_carried else []


def _about(row: TopicRow) -> Cell:
    names = "; ".join(each.full_name for each in row.subjects)
    return Link(names, row.subjects[0].url) if row.subjects else None


_COLUMNS: tuple[Column[TopicRow], ...] = (
    Column("Topic", lambda row: row.text),
    Column("Brought by", lambda row: row.author),
    Column("About", _about),
    Column("Status", lambda row: "; ".join(x.status for x in row.subjects if x.status)),
    Column("Outcome", lambda row: " ".join(row.outcomes) or None),
)


def topic_table(rows: Sequence[TopicRow]) -> Table[TopicRow]:
    return Table("topics", "Topics", _COLUMNS, rows)


@dataclass(frozen=True, kw_only=True)
class NotesReport(Report):
    sig: str
    sig_title: str
    meeting: str | None  # its key, unless it is the main one
    meeting_title: str
    day: date
    topics: tuple[TopicRow, ...]
    action_items: tuple[ActionRow, ...]

    def tables(self) -> list[Table[Any]]:
        return [topic_table(self.topics), action_table(self.action_items)]


def notes_report(scope: Scope) -> NotesReport:
    """By default, of the last meeting that has begun."""
    calendar, day = scope.calendar, scope.day or last_meeting_day(scope)
    is_held = (calendar is None or calendar.meets_on(day)) and day <= scope.meeting_day
    if not is_held and day not in days_with_notes(scope):
        raise NotFoundError(f"No meeting has been held on {format_day(day)}.")
    return NotesReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        meeting=scope.meeting_key,
        meeting_title=scope.meeting.description,
        day=day,
        topics=topic_rows(topics_on(day, scope), day, scope),
        action_items=actions_on(day, scope),
    )


def last_meeting_day(scope: Scope) -> date:
    calendar = scope.calendar
    if calendar is None or calendar.coming(scope.as_of) <= scope.as_of:
        return scope.meeting_day
    return calendar.before(scope.meeting_day)


def days_with_notes(scope: Scope) -> set[date]:
    discussed = days_discussed(scope.as_of)
    days = {day for entry in all_topics(scope) for day in discussed.get(entry.id, ())}
    return days | {row.day for row in _actions(scope) if row.day}


def topic_rows(topics: Sequence[Entry[Topic]], day: date, scope: Scope) -> tuple[TopicRow, ...]:
    """A past meeting's links stand as they did at the end of its day."""
    if not topics:
        return ()
    end = end_of_meeting_day(day, scope)
    then = replace(scope, as_of=end, chosen_since=None) if end < scope.as_of else scope
    linked = subjects({x for entry in topics for x in entry.content.targets}, then)
    discussed = days_discussed(scope.as_of)
    decisions = entries.in_force(scope.as_of, Decision, sig=scope.sig.name, day=day)
    return tuple(
        TopicRow(
            id=entry.id,
            author=entry.author,
            text=said.text,
            day=said.day,
            is_carried=said.day < day,
            subjects=tuple(dict.fromkeys(linked[target] for target in said.targets)),
            is_discussed=day in discussed.get(entry.id, ()),
            is_left_over=day < scope.meeting_day and day not in discussed.get(entry.id, ()),
            decisions=tuple(
                DecisionRow(each.id, each.author, each.content.text)
                for each in decisions
                if each.content.topic_id == entry.id
            ),
        )
        for entry in topics
        for said in [entry.content]
    )


def actions_on(day: date, scope: Scope) -> tuple[ActionRow, ...]:
    """The open ones, and then those that were done since the meeting before."""
    before = scope.calendar.before(day) if scope.calendar else day - timedelta(weeks=1)
    start, end = end_of_meeting_day(before, scope), end_of_meeting_day(day, scope)
    rows = [
        replace(row, done_at=None, done_id=None, done_by=None)
        if row.done_at and row.done_at > end
        else row
        for row in _actions(scope)
        if (row.day <= day if row.day else row.at <= end)
        if row.done_at is None or row.done_at > start or row.day == day
    ]
    return tuple(sorted(rows, key=lambda row: row.done_at is not None))


def _actions(scope: Scope) -> list[ActionRow]:
    """A retro's come to the main meeting."""
    rows = action_rows(scope.as_of, sig=scope.sig.name)
    return [row for row in rows if scope.own_key(row.meeting) == scope.meeting_key]
