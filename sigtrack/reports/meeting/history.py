"""List every meeting of a SIG that has notes or a stored report."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sigtrack.domain.wording import counted
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Table
from sigtrack.store.meeting_reports import ReportSummary


@dataclass(frozen=True, slots=True)
class PastMeeting:
    day: date
    meeting: str | None  # the meeting's key, unless it is the main one
    title: str
    noted: str
    report: ReportSummary | None


_COLUMNS: tuple[Column[PastMeeting], ...] = (
    Column("Day", lambda row: row.day),
    Column("Meeting", lambda row: row.title),
    Column("Notes", lambda row: row.noted),
    Column("Stored report", lambda row: row.report and row.report.meeting_at),
)


def past_meetings(scope: Scope) -> Table[PastMeeting]:
    """List the meetings newest first."""
    keys = dict.fromkeys(
        [None, *map(scope.meeting.own_key, scope.sig.meetings_by_key), *scope.meeting.ended]
    )
    rows = [row for key in keys for row in _rows(MeetingLog(scope.for_meeting(key)))]
    return Table("meetings", "Meetings", _COLUMNS, sorted(rows, key=lambda x: x.day, reverse=True))


def _rows(log: MeetingLog) -> Iterator[PastMeeting]:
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
