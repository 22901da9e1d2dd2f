"""The block that the chair pastes into the meeting's notes."""

from collections.abc import Iterator
from dataclasses import replace

from sigtrack.domain.times import format_day
from sigtrack.exports.document import Document, Section, section_of
from sigtrack.exports.layouts.common import document, words
from sigtrack.exports.layouts.weekly import sections_on_tests, weekly_lists, weekly_table
from sigtrack.reports.meeting.agenda import Topic
from sigtrack.reports.meeting.report import MeetingReport
from sigtrack.reports.tables import Medium


def meeting_document(report: MeetingReport) -> Document:
    sections = [
        *weekly_table(report.week),
        _next_deadline(report),
        *(section for topic in report.agenda for section in _topic(topic)),
        *sections_on_tests(report.tests),
        *weekly_lists(report.week),
    ]
    late = report.made_up_at
    notes = [f"Made up from history on {format_day(late)}, after the meeting."] if late else []
    return document(report, f"{report.sig_title} weekly meeting", sections, report.coverage, notes)


def _next_deadline(report: MeetingReport) -> Section:
    coming = dict.fromkeys(filter(None, (report.next_deadline, *report.deadlines_this_week)))
    lines = [f"{words(report.release, each.name.phrase)}: {each.due}" for each in coming]
    return Section("Next deadline", lines, unknown=not lines)


def _topic(topic: Topic) -> Iterator[Section]:
    lines = [topic.summary] if topic.summary else []
    yield section_of(topic.table, Medium.SPREADSHEET, lines)
    yield replace(section_of(topic.table, Medium.PROSE, lines), as_bullets=True)
