"""The block that the chair pastes into the meeting's notes."""

from collections.abc import Iterator
from dataclasses import replace

from sigtrack.domain.times import format_day
from sigtrack.exports.document import Document, Link, Medium, Section
from sigtrack.exports.documents.common import command, document, item_name, words
from sigtrack.exports.documents.weekly import weekly_lists, weekly_table
from sigtrack.reports.meeting.agenda import Point, Topic
from sigtrack.reports.meeting.report import MeetingReport


def meeting_document(report: MeetingReport) -> Document:
    sections = [
        *weekly_table(report.week),
        _next_deadline(report),
        *(section for topic in report.agenda for section in _topic(topic)),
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
    table = Section(
        topic.title,
        lines=[topic.summary] if topic.summary else [],
        columns=("Item", "Title", "New", "Reason", "Whose turn", "Command"),
        rows=[
            (_link(p), p.title, "yes" if p.is_new else "no", p.reason, p.who, command(p.command))
            for p in topic.points
        ],
        unknown=topic.unknown,
        media=Medium.SPREADSHEET,
    )
    yield table
    yield replace(
        table,
        columns=("New", "Item", "Title", "Reason", "Whose turn"),
        rows=[
            ("New" if p.is_new else None, _link(p), p.title, p.reason, p.who) for p in topic.points
        ],
        as_bullets=True,
        media=Medium.PROSE,
    )


def _link(point: Point) -> Link:
    return Link(point.name if point.is_kep else item_name(point.repo, point.number), point.url)
