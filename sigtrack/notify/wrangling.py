"""Write the messages about the KEP board: the weekly metrics, and the reminder of a deadline."""

from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.schedule import Deadline
from sigtrack.exports.wrangling import weekly_metrics
from sigtrack.notify.message import Message, TextRun, line, section
from sigtrack.notify.wording import countdown, kep_bullet, report_url
from sigtrack.reports.keps.board import KepsReport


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
    bullets = [kep_bullet(row) for row in (*unready, *unknown)]
    return Message(
        title=f"{report.sig_title} {report.release}: {countdown(deadline, report.as_of)}",
        summary=summary,
        sections=(section(None, [line(summary)]), section(None, bullets)),
        page=_board(report),
    )


def _board(report: KepsReport) -> TextRun:
    board = report_url("keps", report.sig, release=report.release, deadline=report.deadline)
    return TextRun("The KEP board", board)
