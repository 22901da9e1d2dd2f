"""Write deadlines as an iCalendar feed."""

from collections.abc import Iterable
from datetime import date

from icalendar import Calendar, Event

from sigtrack.domain.schedule import Deadline, PatchRelease, Phase
from sigtrack.reports.keps.schedule import ScheduleReport


def to_icalendar(name: str, reports: Iterable[ScheduleReport]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//sigtrack//deadlines//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", name)
    patches: dict[PatchRelease, ScheduleReport] = {}
    for report in reports:
        patches |= dict.fromkeys(report.patches, report)
        for deadline in report.deadlines:
            calendar.add_component(_event(report, deadline))
    for patch, report in patches.items():
        calendar.add_component(_patch_event(report, patch))
    return bytes(calendar.to_ical())


def _event(report: ScheduleReport, deadline: Deadline) -> Event:
    owner = report.sig if deadline.name is Phase.SOFT_FREEZE else "release"
    key, name = f"{deadline.name}-{owner}", deadline.name.noun
    start = deadline.at if deadline.time_stated else deadline.date
    key, summary, notes = f"{report.release}-{key}", f"{report.release} {name}", [deadline.due]
    if report.repo:  # another project can have a release of the same number
        key, summary = f"{report.repo}-{key}", f"{report.repo.partition('/')[2]} {summary}"
    is_guess = report.release_is_estimated and deadline.name is Phase.RELEASE
    event = _new_event(report, key, summary + " (estimated)" * is_guess, start)
    if is_guess:
        event.add("status", "TENTATIVE")
        notes += report.filter_notes
    event.add("description", "\n".join(notes))
    return event


def _patch_event(report: ScheduleReport, patch: PatchRelease) -> Event:
    day, name = patch.cherry_pick_deadline, patch.name or f"release-{patch.release}"
    key = f"{patch.release}-cherry-picks-{day:%Y-%m}"
    return _new_event(report, key, f"{name} cherry-pick deadline", day)


def _new_event(report: ScheduleReport, key: str, summary: str, start: date) -> Event:
    """`key` is the same from one fetch to the next, so that a date that moves updates its event."""
    event = Event()
    event.add("uid", f"{key}@sigtrack")
    event.add("dtstamp", report.as_of)
    event.add("summary", summary + (" (invented demo data)" if report.invented else ""))
    event.add("dtstart", start)
    return event
