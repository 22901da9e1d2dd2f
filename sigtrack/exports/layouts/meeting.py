"""Lay out the block that the chair pastes into the meeting's notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sigtrack.domain.times import format_day, format_moment
from sigtrack.domain.triage.weekly import Cell
from sigtrack.domain.wording import count, first_few, marked, shortened
from sigtrack.exports.cells import escape_mentions, text_of
from sigtrack.exports.document import Document, Line, Section, section_of
from sigtrack.exports.layouts.common import document, words
from sigtrack.exports.layouts.weekly import sections_on_tests, weekly_lists, weekly_table
from sigtrack.reports.meeting.actions import ActionRow
from sigtrack.reports.meeting.notes import NotesReport, TopicRow
from sigtrack.reports.meeting.report import MeetingReport
from sigtrack.reports.tables import Link, Medium, Table

_SUMMARY_LINES = 10
_SUMMED_UP = (Cell.OPEN, Cell.CREATED, Cell.MERGED, Cell.CLOSED)


def meeting_document(report: MeetingReport) -> Document:
    sections = [
        _at_a_glance(report),
        *([_next_deadline(report)] if report.is_of_kubernetes or report.repo else []),
        *_agenda(report),
        *weekly_table(report.week),
        *weekly_lists(report.week),
    ]
    late = report.made_up_at
    notes = [f"Rebuilt from history on {format_day(late)}, after the meeting."] if late else []
    return document(report, _title(report), sections, report.coverage, notes)


def notes_document(report: NotesReport) -> Document:
    topics, actions = report.tables()
    sections = [*_topics(topics, report.action_items), *_as_bullets(actions)]
    return document(report, f"{_title(report)}: notes", sections)


def _title(report: MeetingReport | NotesReport) -> str:
    name = report.meeting_title if report.meeting else "meeting"
    is_dated = isinstance(report, NotesReport) or report.meeting_at
    return f"{report.sig_title} {name}{f', {format_day(report.day)}' if is_dated else ''}"


def _at_a_glance(report: MeetingReport) -> Section:
    unsure = "" if report.weeks_known else ", if it is held that week"
    starts = [f"Starts {format_moment(report.meeting_at)}{unsure}."] if report.meeting_at else []
    figures = [f"{name}: {value}." for name, value in figures_of(report).items()]
    return Section(
        "At a glance", [*starts, " ".join(figures)], media=Medium.PROSE | Medium.WORKBOOK
    )


def figures_of(report: MeetingReport) -> dict[str, str]:
    at_risk = count(report.keps_at_risk)
    if report.keps_at_risk is not None:
        doubt = f" ({report.keps_unknown} more unknown)" if report.keps_unknown else ""
        at_risk += f" of {report.keps}{doubt}"
    figures = {"Release blockers": count(report.release_blockers)}
    if report.is_of_kubernetes or report.keps:
        figures["KEPs at risk"] = at_risk
    if report.is_of_kubernetes:
        figures["Need API review"] = count(report.need_api_review)
    if report.plan_left:
        figures[f"Left in {report.release or 'the plan'}"] = str(report.plan_left)
    return figures


def meeting_summary(report: MeetingReport, url: str) -> str:
    """Return at most ten lines of plain text, for the SIG's document or its chat."""
    invented = " (invented demo data)" if report.invented else ""
    doubt = "" if report.coverage.is_complete and not report.git_gaps else " (from incomplete data)"
    week, ahead = report.week, report.next_deadline
    whose = f" of {report.repo} {report.release}" if report.repo else ""
    lines = [
        f"{_title(report)}{invented}{doubt}",
        *([f"{ahead.name.label}{whose}: {ahead.due}{report.doubt_on(ahead)}"] if ahead else []),
        " · ".join(f"{name}: {value}" for name, value in figures_of(report).items()),
        "Pull requests: " + ", ".join(f"{count(week.counts[x])} {x}" for x in _SUMMED_UP),
    ]
    waiting = [f"{x.owner}: {x.text}" for x in report.action_items if not x.done_at]
    lists = {
        "Topics": [topic.headline for topic in report.topics],
        "Decided": [x.text for topic in report.topics for x in topic.decisions if x.text],
        "Open action items": waiting,
        **{x.title: [point.name for point in x.points] for x in report.agenda},
    }
    lines += (
        f"{title} ({len(names)}): {first_few([shortened(x, 60) for x in names], 3)}"
        for title, names in lists.items()
        if names
    )
    return "\n".join([*(escape_mentions(text_of(x)) for x in lines[: _SUMMARY_LINES - 1]), url])


def _next_deadline(report: MeetingReport) -> Section:
    coming = dict.fromkeys(filter(None, (report.next_deadline, *report.deadlines_this_week)))
    lines = [f"{words(report.release, x.name.noun)}: {x.due}{report.doubt_on(x)}" for x in coming]
    return Section("Next deadline", lines, unknown=not lines)


def _agenda(report: MeetingReport) -> Iterator[Section]:
    empty = []
    for table in report.tables():
        summary = report.summary_of(table.key)
        if report.tests and table.key == report.tests.table.key:
            yield from sections_on_tests(report.tests)
        elif table.key == "topics" and table.rows:
            yield from _topics(table, report.action_items)
        elif table.rows or table.unknown or summary:
            yield from _as_bullets(table, summary)
        else:
            empty.append(table.title)
            yield section_of(table, Medium.SPREADSHEET)
    if empty:
        yield Section("Nothing to discuss", [" · ".join(empty)], media=Medium.PROSE)


def _topics(table: Table[TopicRow], actions: Sequence[ActionRow]) -> Iterator[Section]:
    yield section_of(table, Medium.SPREADSHEET)
    yield Section(
        table.title,
        rows=[[marked(row.headline, row.is_edited), row.people] for row in table.rows],
        as_bullets=True,
        sub_bullets=[list(_under(row, actions)) for row in table.rows],
        media=Medium.PROSE,
        source=table,
    )


def _under(topic: TopicRow, actions: Sequence[ActionRow]) -> Iterator[Line]:
    yield from (line.strip().removeprefix("- ").removeprefix("* ") for line in topic.details)
    for about in topic.subjects:
        yield [Link(about.full_name, about.url), f": {about.status}" if about.status else None]
    yield from topic.outcomes
    for action in actions:
        if action.topic_id == topic.id:
            yield marked(f"Action for {action.owner}: {action.text}", action.is_edited)


def _as_bullets(table: Table[Any], summary: str | None = None) -> Iterator[Section]:
    lines = [summary] if summary else []
    yield section_of(table, Medium.SPREADSHEET, lines)
    yield replace(section_of(table, Medium.PROSE, lines), as_bullets=True)
