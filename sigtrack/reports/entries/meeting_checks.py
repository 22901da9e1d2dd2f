"""What can be entered about a meeting. Each check gets the scope of the entry's own meeting."""

from dataclasses import replace
from datetime import date, timedelta

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.meeting.calendar import Calendar
from sigtrack.domain.times import format_day
from sigtrack.reports.meeting.log import MeetingLog, MeetingLogs
from sigtrack.reports.scope import Scope
from sigtrack.store.entries import find, in_force

TOPICS_CHANGED = "The topics have changed since the page was opened. Go back and reload."
TOPIC_IN_NOTES = (
    "That topic has a decision or an action item, so it stays in its meeting’s notes. "
    "You can still edit its words."
)

_MEETINGS_OFFERED = 13
_DAYS_OFFERED = 28  # where no meeting time is known


def meetings_ahead(scope: Scope) -> list[date]:
    """Return the days of the coming meetings, with today's even if it is over."""
    if not (calendar := scope.meeting.calendar):
        return [scope.meeting.day + timedelta(days) for days in range(_DAYS_OFFERED)]
    held = [calendar.coming(scope.as_of)]
    while len(held) < _MEETINGS_OFFERED:
        held.append(calendar.after(held[-1]))
    return list(map(calendar.day_of, held))


def meetings_to_cancel(scope: Scope) -> list[date]:
    """Return those ahead, and then the last one, since that widens this week's window."""
    if not (calendar := scope.meeting.calendar):
        return []
    last = calendar.day_of(calendar.previous(scope.as_of))
    return meetings_ahead(scope) + ([] if MeetingLog(scope).is_over(scope.meeting.day) else [last])


def possible_anchors(scope: Scope) -> list[date]:
    """One for each way in which the weeks could fall, but for the way that holds."""
    calendar = scope.meeting.calendar
    if not calendar or not calendar.needs_anchor or scope.meeting.settings.anchor:
        return []
    today, usual = calendar.day_of(scope.as_of), replace(calendar, cancelled=())
    first = today + timedelta((calendar.weekday - today.weekday()) % 7)
    weeks = range(5 if calendar.monthly else calendar.every_weeks)
    days = (first + timedelta(weeks=week) for week in weeks)
    return [day for day in days if not (calendar.knows_weeks and usual.meets_on(day))]


def cancellation(said: entries.Cancellation, scope: Scope) -> None:
    _is_held(said.day, _calendar(scope))
    _is_the_last(said.day, MeetingLog(scope))
    last = max(meetings_to_cancel(scope))
    if said.day > last:
        raise InputError(f"Meetings can be cancelled up to {format_day(last)}. Check the date.")
    _has_no_decisions(said.day, scope)


def was_held(day: date, scope: Scope) -> bool:
    """Tell whether a meeting has decisions, which no other meeting can take over."""
    log = MeetingLog(scope)
    return any(day == decided for _, decided in log.decisions) or any(
        entry.content.afterwards for entry in log.topics_on(day)
    )


def keeps_notes_in_place(
    before: entries.Entry[entries.Content], after: entries.Entry[entries.Content], scope: Scope
) -> None:
    """Refuse a change of an entry's standing that would move notes to another meeting."""
    said = after.content
    topic = find(said.topic_id) if isinstance(said, entries.Decision) else None
    about = topic.latest.content if topic else said
    if not isinstance(about, entries.AboutMeeting):
        return
    log = MeetingLogs(scope).of(about)
    cancelled = log.scope.meeting.calendar.cancelled if log.scope.meeting.calendar else ()
    match said:
        case entries.MeetingWeeks():
            _has_no_notes_yet(log.scope)
        case entries.Cancellation(day=day):
            if not after.retracted_at:
                _has_no_decisions(day, log.scope)
            for each in {day, dict(before.content)["day"]}:
                _is_the_last(each, log)
        case entries.Decision(day=day) | entries.Topic(day=day, afterwards=True):
            if day in cancelled and before.retracted_at:
                raise InputError(f"The meeting of {format_day(day)} has been cancelled since.")


def _is_the_last(day: date, log: MeetingLog) -> None:
    calendar = log.scope.meeting.calendar
    if calendar and log.is_over(later := calendar.on_or_after(day + timedelta(days=1))):
        raise InputError(
            f"The meeting of {format_day(later)} has been held since. This would alter its notes."
        )


def _has_no_decisions(day: date, scope: Scope) -> None:
    if was_held(day, scope):
        raise InputError(
            f"The meeting of {format_day(day)} has decisions in its notes. "
            "Remove them first, if it was not held."
        )


def weeks(said: entries.MeetingWeeks, scope: Scope) -> None:
    _calendar(scope)
    if not (days := possible_anchors(scope)):
        raise InputError("The weeks of this meeting are fixed, by sigs.yaml or by the settings.")
    if said.day not in days:
        raise InputError(f"Choose {' or '.join(map(format_day, days))}.")
    if said.day != scope.meeting.day:
        _has_no_notes_yet(scope)


def _has_no_notes_yet(scope: Scope) -> None:
    if scope.meeting.day in MeetingLog(scope).days_with_notes:
        day = format_day(scope.meeting.day)
        raise InputError(f"The meeting of {day} has notes. Change the weeks once it is over.")


def topic(said: entries.Topic, scope: Scope) -> None:
    if said.afterwards:
        written_at(said.day, None, MeetingLog(scope))
        return
    if scope.meeting.key in scope.meeting.ended:
        raise InputError("That meeting is no longer in sigs.yaml. Bring the topic to another.")
    first, *_, last = meetings_ahead(scope)
    _is_held(said.day, scope.meeting.calendar)
    if not first <= said.day <= last:
        raise InputError(f"Choose a meeting from {format_day(first)} to {format_day(last)}.")


def is_in_notes(entry: entries.Entry[entries.Content], scope: Scope) -> bool:
    """Tell whether it is a topic on which a decision or an action item hangs."""
    if not isinstance(said := entry.content, entries.Topic):
        return False
    log = MeetingLogs(scope).of(said)
    if not said.afterwards:
        return entry.id in log.reached
    actions = in_force(scope.as_of, entries.ActionItem, topic_id=entry.id)
    return bool(actions) or any(entry.id == topic_id for topic_id, _ in log.decisions)


def order(said: entries.TopicOrder, scope: Scope) -> None:
    ids = tuple(entry.id for entry in MeetingLog(scope).topics_on(scope.meeting.day))
    if sorted(said.topic_ids) != sorted(ids):
        raise InputError(TOPICS_CHANGED)
    if said.topic_ids == ids:
        raise InputError("The topics are in that order already.")


def decision(said: entries.Decision, scope: Scope) -> None:
    about = (history := find(said.topic_id)) and history.latest.content
    if not isinstance(about, entries.Topic) or about.sig != said.sig:
        raise InputError(f"That topic is not on the agenda of {format_day(said.day)}.")
    written_at(said.day, said.topic_id, log := MeetingLogs(scope).of(about))
    if not said.text and said.day in log.reached.get(said.topic_id, ()):
        raise InputError("That topic is marked as discussed already. Write what was decided.")


def written_at(day: date, topic_id: str | None, log: MeetingLog) -> None:
    """Refuse a note unless it is for the meeting at hand, or for an earlier one."""
    if day not in log.days_with_notes:
        _is_held(day, log.scope.meeting.calendar)
    if day > log.scope.meeting.day:
        raise InputError(f"The meeting of {format_day(day)} is not the next one.")
    if topic_id and all(entry.id != topic_id for entry in log.topics_on(day)):
        raise InputError(f"That topic is not on the agenda of {format_day(day)}.")


def _calendar(scope: Scope) -> Calendar:
    if not scope.meeting.calendar:
        raise InputError(f"No meeting time is known for {scope.sig.full_title}.")
    return scope.meeting.calendar


def _is_held(day: date, calendar: Calendar | None) -> None:
    if calendar and not calendar.meets_on(day):
        raise InputError(f"There is no meeting on {format_day(day)}.")
