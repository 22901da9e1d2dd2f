"""Report what people wrote for the SIG's meetings: topics, decisions and action items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sigtrack.domain.entries import Entry, Topic
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.meeting.topics import Target
from sigtrack.domain.project import KepId
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import counted, marked
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, gaps_for
from sigtrack.reports.meeting.actions import ActionRow, action_table, actions_on
from sigtrack.reports.meeting.log import MeetingLog, MeetingLogs
from sigtrack.reports.meeting.series import MeetingSeries
from sigtrack.reports.meeting.subjects import Subject, subjects, targets_of
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Cell, Column, Link, Table
from sigtrack.store import entries
from sigtrack.store.meeting_reports import ReportSummary


@dataclass(frozen=True, slots=True)
class DecisionRow:
    id: str
    author: str
    text: str | None
    is_edited: bool

    def __str__(self) -> str:
        return marked(self.text or "", self.is_edited)


@dataclass(frozen=True, slots=True)
class TopicRow:
    id: str
    author: str
    text: str
    presenter: str | None
    is_edited: bool
    day: date  # the day for which it was brought
    is_carried: bool  # it was brought for an earlier meeting
    subjects: tuple[Subject, ...]
    is_discussed: bool
    is_from_afterwards: bool  # it was written into the notes once the meeting was over
    is_left_over: bool  # its meeting is over, and did not reach it
    decisions: tuple[DecisionRow, ...]

    @property
    def headline(self) -> str:
        return self.text.splitlines()[0]

    @property
    def people(self) -> str:
        return f"{self.author}, presented by {self.presenter}" if self.presenter else self.author

    @property
    def details(self) -> list[str]:
        return [line for line in self.text.splitlines()[1:] if line.strip()]

    @property
    def outcomes(self) -> list[str]:
        if decided := [f"Decided: {each}" for each in self.decisions if each.text]:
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
    Column("Topic", lambda row: marked(row.text, row.is_edited)),
    Column("Brought by", lambda row: row.author),
    Column("About", _about),
    Column("Status", lambda row: "; ".join(x.status for x in row.subjects if x.status)),
    Column("Outcome", lambda row: " ".join(row.outcomes) or None),
    Column("Presenter", lambda row: row.presenter),
)


def topic_table(rows: Sequence[TopicRow]) -> Table[TopicRow]:
    return Table("topics", "Topics", _COLUMNS, rows)


@dataclass(frozen=True, kw_only=True)
class NotesReport(Report):
    sig: str
    sig_title: str
    meeting: str | None  # the meeting's key, unless it is the main one
    meeting_title: str
    day: date
    topics: tuple[TopicRow, ...]
    action_items: tuple[ActionRow, ...]

    def tables(self) -> list[Table[Any]]:
        return [topic_table(self.topics), action_table(self.action_items)]


def notes_report(scope: Scope) -> NotesReport:
    """Return the notes of the day asked for, or else of the last meeting that has begun."""
    calendar, day = scope.meeting.calendar, scope.query.day or last_meeting_day(scope.meeting)
    is_held = (calendar is None or calendar.meets_on(day)) and day <= scope.meeting.day
    log = MeetingLog(scope)
    if not (is_held or day in log.days_with_notes or day in log.stored):
        raise NotFoundError(f"No meeting has been held on {format_day(day)}.")
    return NotesReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, NEEDED_EVERY_WEEK),
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        meeting=scope.meeting.key,
        meeting_title=scope.meeting.listing.description,
        day=day,
        topics=topic_rows(log.topics_on(day), day, log),
        action_items=actions_on(day, log),
    )


def last_meeting_day(meeting: MeetingSeries) -> date:
    calendar = meeting.calendar
    if calendar is None or calendar.coming(meeting.as_of) <= meeting.as_of:
        return meeting.day
    return calendar.before(meeting.day)


def topic_rows(topics: Sequence[Entry[Topic]], day: date, log: MeetingLog) -> tuple[TopicRow, ...]:
    """Make a meeting's rows. A past meeting's links stand as they did at the end of its day."""
    if not topics:
        return ()
    scope, end = log.scope.of_whole_sig(), log.end_of_day(day)
    then = scope.but(as_of=end, since=None) if end < scope.as_of else scope
    targets = {entry.id: targets_of(entry.content, entry.added_at, scope) for entry in topics}
    linked = subjects({x for each in targets.values() for x in each}, then)
    return tuple(
        TopicRow(
            id=entry.id,
            author=entry.author,
            text=said.text,
            presenter=said.presenter,
            is_edited=entry.is_edited,
            day=said.day,
            is_carried=said.day < day,
            subjects=tuple(dict.fromkeys(linked[target] for target in targets[entry.id])),
            is_discussed=is_discussed,
            is_from_afterwards=said.afterwards,
            is_left_over=day < scope.meeting.day and not is_discussed,
            decisions=_decisions(entry.id, day, log),
        )
        for entry in topics
        for said, is_discussed in [(entry.content, day in log.reached.get(entry.id, ()))]
    )


def _decisions(topic_id: str, day: date, log: MeetingLog) -> tuple[DecisionRow, ...]:
    entered = log.decisions.get((topic_id, day), ())
    return tuple(DecisionRow(x.id, x.author, x.content.text, x.is_edited) for x in entered)


@dataclass(frozen=True, slots=True)
class Discussion:
    sig: str
    meeting: str | None
    day: date
    topic: str
    decisions: tuple[str, ...]
    topic_id: str
    decision_rows: tuple[DecisionRow, ...]


def discussions_of(kep: KepId, scope: Scope) -> tuple[Discussion, ...]:
    """Return the meetings of any SIG that discussed a KEP, newest first."""
    logs = MeetingLogs(scope.but(repo=None, release=None) if scope.subproject else scope)

    def is_meant(target: Target) -> bool:
        is_bare = target == kep.number and not kep.project.is_subproject
        return is_bare or target == kep.issue

    found = (
        Discussion(
            sig=entry.content.sig,
            meeting=log.scope.meeting.key,
            day=day,
            topic=marked(entry.content.text, entry.is_edited),
            decisions=tuple(str(x) for x in _decisions(entry.id, day, log) if x.text),
            topic_id=entry.id,
            decision_rows=_decisions(entry.id, day, log),
        )
        for entry in entries.in_force(scope.as_of, Topic)
        if not {kep.number, kep.issue}.isdisjoint(entry.content.targets)
        for log in [logs.of(entry.content)]
        if any(map(is_meant, targets_of(entry.content, entry.added_at, log.scope)))
        for day in log.reached.get(entry.id, ())
    )
    return tuple(sorted(found, key=lambda each: each.day, reverse=True))


@dataclass(frozen=True, slots=True)
class PastMeeting:
    day: date
    meeting: str | None  # the meeting's key, unless it is the main one
    title: str
    noted: str
    report: ReportSummary | None


_PAST_COLUMNS: tuple[Column[PastMeeting], ...] = (
    Column("Day", lambda row: row.day),
    Column("Meeting", lambda row: row.title),
    Column("Notes", lambda row: row.noted),
    Column("Stored report", lambda row: row.report and row.report.meeting_at),
)


def past_meetings(scope: Scope) -> Table[PastMeeting]:
    """List every meeting of the project that has notes or a stored report, newest first."""
    logs = (MeetingLog(scope.for_meeting(key)) for key in scope.meeting_keys)
    rows = [row for log in logs for row in _past_rows(log)]
    return Table(
        "meetings", "Meetings", _PAST_COLUMNS, sorted(rows, key=lambda x: x.day, reverse=True)
    )


def _past_rows(log: MeetingLog) -> Iterator[PastMeeting]:
    today = log.day_at(log.scope.as_of)
    for day in {day for day in log.days_with_notes if day <= today} | log.stored.keys():
        topics = sum(day in days for days in log.reached.values())
        actions = sum(day == raised_on for raised_on, _ in log.raised)
        said = {
            f"{counted(topics, 'topic')} discussed": topics,
            counted(actions, "action item"): actions,
        }
        noted = ", ".join(words for words, number in said.items() if number)
        scope = log.scope
        title = scope.meeting.listing.description or "Meeting"
        yield PastMeeting(day, scope.meeting.key, title, noted, log.stored.get(day))
