"""Deadlines as an iCalendar feed."""

from collections.abc import Iterable
from datetime import datetime

from icalendar import Calendar, Event

from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.times import format_anywhere
from sigtrack.reports.keps.schedule import ScheduleReport


def to_icalendar(name: str, reports: Iterable[ScheduleReport]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//sigtrack//deadlines//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", name)
    for report in reports:
        for deadline in report.deadlines:
            calendar.add_component(_event(report, deadline))
    return bytes(calendar.to_ical())


def _event(report: ScheduleReport, deadline: Deadline) -> Event:
    event = Event()
    # The same from one fetch to the next, so that a date that moves updates its event.
    owner = report.sig if deadline.name is Phase.SOFT_FREEZE else "release"
    event.add("uid", f"{report.release}-{deadline.name}-{owner}@sigtrack")
    event.add("dtstamp", report.as_of)
    invented = " (invented demo data)" if report.invented else ""
    event.add("summary", f"{report.release} {deadline.name.phrase}{invented}")
    start = deadline.at if deadline.time_stated else deadline.date
    event.add("dtstart", start)
    if isinstance(start, datetime):
        event.add("description", format_anywhere(start))
    return event
