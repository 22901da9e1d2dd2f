"""What can be entered about a meeting. Each check gets the scope of the entry's own meeting."""

from dataclasses import replace
from datetime import date, timedelta

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import Ref
from sigtrack.domain.meeting.calendar import Calendar
from sigtrack.domain.times import format_day
from sigtrack.reports.meeting.notes import days_with_notes
from sigtrack.reports.meeting.topics import days_discussed, topics_on
from sigtrack.reports.scope import Scope
from sigtrack.store import sources
from sigtrack.store.entries import in_force
from sigtrack.store.items.by_ref import items_as_of

TOPICS_CHANGED = "The topics have changed since the page was opened. Go back and reload."

_MEETINGS_OFFERED = 13
_DAYS_OFFERED = 28  # where no meeting time is known


def meetings_ahead(scope: Scope) -> list[date]:
    """Today's included."""
    if not (calendar := scope.calendar):
        return [scope.meeting_day + timedelta(days) for days in range(_DAYS_OFFERED)]
    held = [calendar.coming(scope.as_of)]
    while len(held) < _MEETINGS_OFFERED:
        held.append(calendar.after(held[-1]))
    return list(map(calendar.day_of, held))


def meetings_to_cancel(scope: Scope) -> list[date]:
    """The last one, since that widens this week's window, and those ahead."""
    if not (calendar := scope.calendar):
        return []
    return [calendar.day_of(calendar.previous(scope.as_of)), *meetings_ahead(scope)]


def possible_anchors(scope: Scope) -> list[date]:
    """One for each way in which the weeks could fall, but for the way that holds."""
    calendar = scope.calendar
    if not calendar or not calendar.needs_anchor or scope.meeting_settings.anchor:
        return []
    today, usual = calendar.day_of(scope.as_of), replace(calendar, cancelled=())
    first = today + timedelta((calendar.weekday - today.weekday()) % 7)
    weeks = range(5 if calendar.monthly else calendar.every_weeks)
    days = (first + timedelta(weeks=week) for week in weeks)
    return [day for day in days if not (calendar.knows_weeks and usual.meets_on(day))]


def cancellation(said: entries.Cancellation, scope: Scope) -> None:
    _is_held(said.day, _calendar(scope))
    first, *_, last = meetings_to_cancel(scope)
    if said.day < first:
        raise InputError("A later meeting has been held, so cancelling this would change nothing.")
    if said.day > last:
        raise InputError(f"Meetings can be cancelled up to {format_day(last)}. Check the date.")
    if said.day in days_with_notes(scope):
        raise InputError("That meeting has notes. Undo them first, if it was not held.")


def weeks(said: entries.MeetingWeeks, scope: Scope) -> None:
    _calendar(scope)
    if not (days := possible_anchors(scope)):
        raise InputError("The weeks of this meeting are fixed, by sigs.yaml or by the settings.")
    if said.day not in days:
        raise InputError(f"Choose {' or '.join(map(format_day, days))}.")
    if said.day != scope.meeting_day and scope.meeting_day in days_with_notes(scope):
        day = format_day(scope.meeting_day)
        raise InputError(f"The meeting of {day} has notes. Change the weeks once it is over.")


def topic(said: entries.Topic, scope: Scope) -> None:
    first, *_, last = meetings_ahead(scope)
    _is_held(said.day, scope.calendar)
    if not first <= said.day <= last:
        raise InputError(f"Choose a meeting from {format_day(first)} to {format_day(last)}.")
    refs = {target for target in said.targets if isinstance(target, Ref)}
    for ref in refs - items_as_of(refs, scope.as_of).keys():
        sources.ask_for(ref)  # so that its status shows after the next poll


def order(said: entries.TopicOrder, scope: Scope) -> None:
    ids = tuple(entry.id for entry in topics_on(scope.meeting_day, scope))
    if sorted(said.topic_ids) != sorted(ids):
        raise InputError(TOPICS_CHANGED)
    if said.topic_ids == ids:
        raise InputError("The topics are in that order already.")


def decision(said: entries.Decision, scope: Scope) -> None:
    topics = in_force(scope.as_of, entries.Topic, sig=said.sig)
    key = next((entry.content.meeting for entry in topics if entry.id == said.topic_id), None)
    written_at(said.day, said.topic_id, scope.for_meeting(scope.own_key(key)))
    if not said.text and said.day in days_discussed(scope.as_of).get(said.topic_id, ()):
        raise InputError("That topic is marked as discussed already. Write what was decided.")


def written_at(day: date, topic_id: str | None, scope: Scope) -> None:
    """Notes are for the meeting at hand, or for an earlier one."""
    if day not in days_with_notes(scope):
        _is_held(day, scope.calendar)
    if day > scope.meeting_day:
        raise InputError(f"The meeting of {format_day(day)} is not the next one.")
    if topic_id and all(entry.id != topic_id for entry in topics_on(day, scope)):
        raise InputError(f"That topic is not on the agenda of {format_day(day)}.")


def _calendar(scope: Scope) -> Calendar:
    if not scope.calendar:
        raise InputError(f"No meeting time is known for {scope.sig.full_title}.")
    return scope.calendar


def _is_held(day: date, calendar: Calendar | None) -> None:
    if calendar and not calendar.meets_on(day):
        raise InputError(f"There is no meeting on {format_day(day)}.")
