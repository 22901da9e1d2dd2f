"""The digest: the meeting's page in brief."""

from collections.abc import Iterator

from sigtrack.domain.times import format_instant, format_moment
from sigtrack.domain.triage.weekly import Cell
from sigtrack.domain.wording import count
from sigtrack.notify.message import Line, Message, MessagePart, TextRun, bullet, line, section
from sigtrack.notify.wording import countdown, report_url
from sigtrack.reports.meeting.agenda import AgendaPoint
from sigtrack.reports.meeting.report import MeetingReport

_CELLS = (Cell.OPEN, Cell.CREATED, Cell.UPDATED, Cell.CLOSED, Cell.MERGED)
_MOST_PER_TOPIC = 5
_MOST_NAMED = 12


def digest(report: MeetingReport) -> Message:
    deadline = "Next deadline: unknown"
    if report.next_deadline:
        deadline = countdown(report.next_deadline, report.as_of)
    meeting = [line(f"Meeting: {format_moment(report.meeting_at)}")] if report.meeting_at else []
    doubt = (
        f" ({report.keps_unknown} more unknown)"
        if report.keps_at_risk and report.keps_unknown
        else ""
    )
    figures = line(
        f"Release blockers: {count(report.release_blockers)} · "
        f"KEPs at risk: {count(report.keps_at_risk)}{doubt} · "
        f"Need API review: {count(report.need_api_review)}"
    )
    page = report_url("meeting", report.sig, as_of=format_instant(report.as_of))
    return Message(
        title=f"{report.sig_title} weekly digest",
        summary=deadline,
        sections=(
            section(None, [*meeting, line(deadline), figures]),
            section(f"Pull requests since {format_moment(report.week.since)}", [_table(report)]),
            *_agenda(report),
        ),
        page=TextRun(f"The whole agenda, as of {format_moment(report.as_of)}", page),
    )


def _table(report: MeetingReport) -> Line:
    week, cells = report.week, []
    for cell in _CELLS:
        has_change = cell is Cell.OPEN and week.change is not None
        change = f" ({week.change:+,})" if has_change else ""
        cells.append(f"{cell.capitalize()}: {count(week.counts[cell])}{change}")
    return line(" · ".join(cells))


def _agenda(report: MeetingReport) -> Iterator[MessagePart]:
    """The most urgent points by name, and then only how many each topic has."""
    room, rest = _MOST_NAMED, []
    for topic in (topic for topic in report.agenda if topic.points):
        if most := min(room, _MOST_PER_TOPIC, len(topic.points)):
            yield section(f"{topic.title} ({len(topic.points)})", map(_point, topic.points), most)
            room -= most
        else:
            rest.append(f"{topic.title}: {len(topic.points)}")
    if rest:
        yield section("Also on the agenda", [line(" · ".join(rest))])


def _point(point: AgendaPoint) -> Line:
    title = f"{point.title} (new)" if point.is_new else point.title
    who = point.who.split(", ") if point.who else []
    return bullet(TextRun(point.name, point.url), title, point.reason, who)
