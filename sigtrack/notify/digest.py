"""Write the messages that sum up a report: the digest, the KEP metrics and the reminder."""

from collections.abc import Iterator

from sigtrack.addresses import published
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.times import format_instant, format_moment
from sigtrack.domain.triage.weekly import Cell
from sigtrack.domain.wording import count, spelled
from sigtrack.exports.layouts.meeting import figures_of
from sigtrack.exports.wrangling import weekly_metrics
from sigtrack.notify.message import Line, Message, MessagePart, TextRun, bullet, line, section
from sigtrack.notify.wording import countdown, kep_bullet, url
from sigtrack.reports.keps.board import KepsReport
from sigtrack.reports.keps.rows import least_likely_first
from sigtrack.reports.meeting.agenda import AgendaPoint
from sigtrack.reports.meeting.notes import TopicRow
from sigtrack.reports.meeting.report import MeetingReport

_CELLS = (Cell.OPEN, Cell.CREATED, Cell.UPDATED, Cell.CLOSED, Cell.MERGED)
_MOST_PER_TOPIC = 5
_MOST_NAMED = 12
_MOST_BROUGHT = 10


def digest(report: MeetingReport) -> Message:
    deadline = "Next deadline: unknown"
    if ahead := report.next_deadline:
        deadline = countdown(ahead, report.as_of) + report.doubt_on(ahead)
    has_releases = report.is_of_kubernetes or report.repo
    unsure = "" if report.weeks_known else ", if it is held that week"
    starts = report.meeting_at
    meeting = [line(f"Meeting: {format_moment(starts)}{unsure}")] if starts else []
    figures = line(" · ".join(f"{name}: {value}" for name, value in figures_of(report).items()))
    as_of = format_instant(report.as_of)
    page = url("meeting", sig=report.sig, as_of=as_of, repo=report.repo, meeting=report.meeting)
    when = "" if published() else f", as of {format_moment(report.as_of)}"
    title = f"{report.sig_title} weekly digest"
    if not report.is_of_kubernetes:
        title += f": {report.repo or report.meeting_title}"
    return Message(
        title=title,
        summary=deadline if has_releases else title,
        sections=(
            section(None, [*meeting, *[line(deadline)] * bool(has_releases), figures]),
            *_brought(report),
            section(f"Pull requests since {format_moment(report.week.since)}", [_table(report)]),
            *_agenda(report),
        ),
        page=TextRun(f"The whole agenda{when}", page),
    )


def _brought(report: MeetingReport) -> Iterator[MessagePart]:
    waiting = [row for row in report.action_items if not row.done_at]
    actions = (bullet(TextRun(row.text), f"({row.origin})", who=[row.owner]) for row in waiting)
    yield section(f"Topics ({len(report.topics)})", map(_topic, report.topics), _MOST_BROUGHT)
    yield section(f"Open action items ({len(waiting)})", actions, _MOST_BROUGHT)


def _topic(row: TopicRow) -> Line:
    links: list[TextRun | str] = []
    for about in row.subjects:
        links += [", " if links else " — ", TextRun(about.name, about.url)]
        links += [f" ({spelled(about.state).lower()})"] if about.state else []
    return line("• ", row.headline, *links, f" · {row.people}")


def _table(report: MeetingReport) -> Line:
    week, cells = report.week, []
    for cell in _CELLS:
        has_change = cell is Cell.OPEN and week.change is not None
        change = f" ({week.change:+,})" if has_change else ""
        cells.append(f"{cell.capitalize()}: {count(week.counts[cell])}{change}")
    return line(" · ".join(cells))


def _agenda(report: MeetingReport) -> Iterator[MessagePart]:
    """Yield the most urgent points by name, and then only how many each topic has."""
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


def metrics(report: KepsReport) -> Message:
    lines = weekly_metrics(report).splitlines() if report.release else ["The release is unknown."]
    return Message(
        title=f"{report.sig_title} weekly KEP metrics",
        summary=lines[-1],
        sections=(section(None, map(line, lines)),),
        page=_board(report),
    )


def reminder(report: KepsReport, deadline: Deadline) -> Message:
    staying = [row for row in report.keps if row.status is not Status.MOVED]
    unready = [row for row in staying if row.status in (Status.AT_RISK, Status.WAITING)]
    unknown = [row for row in staying if row.status is Status.UNKNOWN]
    summary = f"KEPs not ready: {len(unready)} of {len(staying)}."
    if not report.keps:
        summary = "No KEP is known to aim at this release."
    if unknown:
        summary += f" The status of {len(unknown)} is unknown."
    raised = [*unready, *unknown]
    if deadline.name in (Phase.CODE_FREEZE, Phase.TEST_FREEZE):
        raised.sort(key=least_likely_first)
    bullets = map(kep_bullet, raised)
    return Message(
        title=f"{report.sig_title} {report.release}: {countdown(deadline, report.as_of)}",
        summary=summary,
        sections=(section(None, [line(summary)]), section(None, bullets)),
        page=_board(report),
    )


def _board(report: KepsReport) -> TextRun:
    board = url("keps", sig=report.sig, release=report.release, deadline=report.deadline)
    return TextRun("The KEP board", board)
