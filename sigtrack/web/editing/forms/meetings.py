"""These forms take the entries that make up a meeting or a retro."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils.functional import cached_property

from sigtrack.domain import entries
from sigtrack.domain.entries import Entry
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from sigtrack.domain.meeting.calendar import Calendar
from sigtrack.domain.meeting.topics import split_topics
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.reports.meeting.log import MeetingLog, MeetingLogs
from sigtrack.reports.meeting.series import MeetingSeries
from sigtrack.reports.meeting.subjects import (
    ask_for_unread,
    subjects,
    targets_of,
    with_repositories,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import listed
from sigtrack.store.entries import find, in_force
from sigtrack.web.editing.forms.base import SigForm
from sigtrack.web.editing.forms.fields import DayField, LinkField, TextField, choices_of

MOST_TOPICS = 50

_MEETINGS_OFFERED = 13
_DAYS_OFFERED = 28  # where no meeting time is known


class MeetingForm(SigForm):
    meeting = forms.CharField(required=False, widget=forms.HiddenInput)

    @cached_property
    def log(self) -> MeetingLog:
        return MeetingLog(self.scope)


class RetroNoteForm(SigForm):
    kind = "retro_note"
    action, noun = "Add a note", "note"
    edits = ("went_well", "text")

    release = forms.CharField()
    repo = forms.CharField(required=False, widget=forms.HiddenInput)
    went_well = forms.ChoiceField(choices=[(True, "Went well"), (False, "Could be better")])
    text = TextField(label="Note")

    def check(self, said: entries.RetroNote) -> None:
        _check_has_retro(said.release, self)


class ActionItemForm(MeetingForm):
    kind = "action"
    action, noun = "Add an action item", "action item"
    retracted = "Withdrawn"
    edits = ("text", "owner")

    release = forms.CharField(required=False, widget=forms.HiddenInput)
    repo = forms.CharField(required=False, widget=forms.HiddenInput)
    day = DayField(required=False, widget=forms.HiddenInput)
    topic_id = forms.CharField(required=False, widget=forms.HiddenInput)
    text = TextField(label="What to do")
    owner = forms.CharField(label="Owner’s GitHub login")

    def check(self, said: entries.ActionItem) -> None:
        if said.release:
            _check_has_retro(said.release, self)
        if said.day:
            _check_written_at(said.day, said.topic_id, self.log)

    def follow_up(self) -> str:
        return self.doubt_about(self.cleaned_data["owner"])


class ActionDoneForm(SigForm):
    kind = "action_done"
    action = "Mark as done"

    action_id = forms.CharField()

    def check(self, said: entries.ActionDone) -> None:
        actions = in_force(self.as_of, entries.ActionItem, sig=said.sig)
        if all(action.id != said.action_id for action in actions):
            raise InputError("That action item is no longer there.")


class CancellationForm(MeetingForm):
    kind = "cancellation"
    action, noun = "Cancel a meeting", "cancellation"
    edits = ("day",)

    day = DayField(label="Day of the meeting")

    def narrow(self) -> bool:
        if days := self._possible_days():
            self.initial.setdefault("day", days[1])  # the one at hand has a button of its own
        return self.offer("day", choices_of(days))

    def _possible_days(self) -> list[date]:
        """Return the meetings ahead, and then the last, since that widens this week's window."""
        meeting = self.scope.meeting
        if not (calendar := meeting.calendar):
            return []
        last = calendar.day_of(calendar.previous(self.as_of))
        return _meetings_ahead(meeting) + ([] if self.log.is_over(meeting.day) else [last])

    def check(self, said: entries.Cancellation) -> None:
        _check_meets_on(said.day, _calendar(self.scope))
        _check_is_the_last(said.day, self.log)
        if said.day > (last := max(self._possible_days())):
            raise InputError(f"Meetings can be cancelled up to {format_day(last)}. Check the date.")
        _check_not_held(said.day, self.log)

    @staticmethod
    def check_change(before: Entry[Any], after: Entry[Any], scope: Scope) -> None:
        log = MeetingLogs(scope).of(after.content)
        if not after.retracted_at:
            _check_not_held(after.content.day, log)
        for day in {after.content.day, before.content.day}:
            _check_is_the_last(day, log)

    def follow_up(self) -> str:
        return "The next one covers its time too, and takes its topics and action items."


class MeetingWeeksForm(MeetingForm):
    kind = "meeting_weeks"
    action, noun = "Set the weeks", "weeks"
    edits = ("day",)

    day = DayField(label="Day of the next meeting")

    def narrow(self) -> bool:
        return self.offer("day", choices_of(possible_anchors(self.scope.meeting)))

    def what_holds(self) -> dict[str, Any]:
        return {}  # only the other weeks are offered

    def check(self, said: entries.MeetingWeeks) -> None:
        _calendar(self.scope)
        if not (days := possible_anchors(self.scope.meeting)):
            raise InputError(
                "The weeks of this meeting are fixed, by sigs.yaml or by the settings."
            )
        if said.day not in days:
            raise InputError(f"Choose {' or '.join(map(format_day, days))}.")
        if said.day != self.scope.meeting.day:
            _check_no_notes_yet(self.log)

    @staticmethod
    def check_change(before: Entry[Any], after: Entry[Any], scope: Scope) -> None:
        _check_no_notes_yet(MeetingLogs(scope).of(after.content))


class TopicForm(MeetingForm):
    kind = "topic"
    action, noun = "Add a topic", "topic"
    retracted = "Withdrawn"
    edits = ("text", "link", "presenter", "day")
    reach = "A correction shows on every date, marked as edited."

    text = TextField(label="Topic", strip=False, help_text="A list of bullets adds one for each.")
    link = LinkField(
        label="KEPs, pull requests or links", required=False, max_length=MAX_TEXT_LENGTH
    )
    presenter = forms.CharField(label="Presented by", required=False, max_length=MAX_NAME_LENGTH)
    day = DayField(label="Meeting")
    afterwards = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def narrow(self) -> bool:
        if self.edited and self.edited.id in self.log.reached:
            self.fields["day"].widget = forms.HiddenInput()
        days = (day for day in _meetings_ahead(self.scope.meeting) if not self.log.is_over(day))
        return self.offer("day", choices_of(days))

    def clean_text(self) -> str:
        if not self.cleaned_data["text"].strip():
            raise forms.ValidationError(self.fields["text"].error_messages["required"])
        return str(self.cleaned_data["text"])

    def values_of_each(self) -> list[dict[str, Any]]:
        values, scope = self.content_values(), self.scope
        log, day = self.log, values["day"]
        if log.is_over(day) and not values["afterwards"] and day != self.initial.get("day"):
            values["day"] = log.first_day(day, scope.as_of)
        if (link := values.get("link")) and link != self.initial.get("link"):
            values["link"] = with_repositories(link, scope)
        values["presenter"] = values.get("presenter", "").removeprefix("@") or None
        texts = [values["text"]] if self.edited else dict.fromkeys(split_topics(values["text"]))
        if len(texts) > MOST_TOPICS:
            raise InputError(f"Add at most {MOST_TOPICS} topics at once.")
        if link and len(texts) > 1:
            raise InputError(
                f"This list makes {len(texts)} topics. Write each link in its own topic’s line."
            )
        return [values | {"text": text} for text in texts]

    def check(self, said: entries.Topic) -> None:
        meeting = self.scope.meeting
        if said.afterwards:
            _check_written_at(said.day, None, self.log)
            return
        if meeting.key and meeting.key in meeting.ended:
            raise InputError("That meeting is no longer in sigs.yaml. Bring the topic to another.")
        first, *_, last = _meetings_ahead(meeting)
        _check_meets_on(said.day, meeting.calendar)
        if not first <= said.day <= last:
            raise InputError(f"Choose a meeting from {format_day(first)} to {format_day(last)}.")

    @staticmethod
    def check_change(before: Entry[Any], after: Entry[Any], scope: Scope) -> None:
        log = MeetingLogs(scope).of(said := after.content)
        if said.afterwards:
            actions = in_force(scope.as_of, entries.ActionItem, topic_id=before.id)
            is_in_notes = bool(actions) or any(before.id == uid for uid, _ in log.decisions)
        else:
            is_in_notes = before.id in log.reached
        if is_in_notes and (after.retracted_at or said.differs_in_substance(before.content)):
            raise InputError(
                "That topic has a decision or an action item, so it stays in its meeting’s notes. "
                "You can still edit its words."
            )
        if said.afterwards and before.retracted_at:
            _check_not_cancelled(said.day, log)

    def follow_up(self) -> str:
        """Ask for the links that are not known, and name them, since they are often mistyped."""
        scope = self.scope
        targets = {x for said in self.contents for x in targets_of(said, scope.as_of, scope)}
        ask_for_unread(targets, scope)
        unread = sorted(
            x.name for x in subjects(targets, scope).values() if x.state and not x.title
        )
        return f"sigtrack has not read {listed(unread)}: is the number right?" if unread else ""


class TopicOrderForm(MeetingForm):
    kind = "topic_order"
    action = "Order the topics"

    # One move, and not the whole order, so that an old tab undoes nobody else's.
    topic_id = forms.CharField()
    past = forms.CharField()  # the topic that it overtakes
    way = forms.ChoiceField(choices=choices_of(["up", "down"]))

    def content_values(self) -> dict[str, Any]:
        values = super().content_values()
        moved, past, way = (values.pop(name) for name in ("topic_id", "past", "way"))
        ids = self._order()
        if moved == past or not {moved, past} <= set(ids):
            raise InputError(
                "The topics have changed since the page was opened. Go back and reload."
            )
        ids.remove(moved)
        ids.insert(ids.index(past) + (way == "down"), moved)
        return values | {"topic_ids": ids}

    def check(self, said: entries.TopicOrder) -> None:
        if list(said.topic_ids) == self._order():
            raise InputError("The topics are in that order already.")

    def _order(self) -> list[str]:
        return [entry.id for entry in self.log.topics_on(self.scope.meeting.day)]


class DecisionForm(SigForm):
    kind = "decision"
    action, noun = "Note a decision", "decision"
    edits = ("text",)

    topic_id = forms.CharField()
    day = DayField()
    text = TextField(label="What was decided", required=False)

    def check(self, said: entries.Decision) -> None:
        topic = (history := find(said.topic_id)) and history.latest.content
        if not isinstance(topic, entries.Topic) or topic.sig != said.sig:
            raise InputError(f"That topic is not on the agenda of {format_day(said.day)}.")
        _check_written_at(said.day, said.topic_id, log := MeetingLogs(self.scope).of(topic))
        if not said.text and said.day in log.reached.get(said.topic_id, ()):
            raise InputError("That topic is marked as discussed already. Write what was decided.")

    @staticmethod
    def check_change(before: Entry[Any], after: Entry[Any], scope: Scope) -> None:
        topic = (history := find(after.content.topic_id)) and history.latest.content
        if before.retracted_at and isinstance(topic, entries.AboutMeeting):
            _check_not_cancelled(after.content.day, MeetingLogs(scope).of(topic))


def possible_anchors(meeting: MeetingSeries) -> list[date]:
    """Return a day for each way in which the weeks could fall, but for the way that holds."""
    calendar = meeting.calendar
    if not calendar or not calendar.needs_anchor or meeting.settings.anchor:
        return []
    today, usual = calendar.day_of(meeting.as_of), replace(calendar, cancelled=())
    first = today + timedelta((calendar.weekday - today.weekday()) % 7)
    weeks = range(5 if calendar.monthly else calendar.every_weeks)
    days = (first + timedelta(weeks=week) for week in weeks)
    return [day for day in days if not (calendar.knows_weeks and usual.meets_on(day))]


def _meetings_ahead(meeting: MeetingSeries) -> list[date]:
    """Return the days of the coming meetings, with today's even if it is over."""
    if not (calendar := meeting.calendar):
        return [meeting.day + timedelta(days) for days in range(_DAYS_OFFERED)]
    held = [calendar.coming(meeting.as_of)]
    while len(held) < _MEETINGS_OFFERED:
        held.append(calendar.after(held[-1]))
    return list(map(calendar.day_of, held))


def _calendar(scope: Scope) -> Calendar:
    if not scope.meeting.calendar:
        raise InputError(f"No meeting time is known for {scope.sig.full_title}.")
    return scope.meeting.calendar


def _check_has_retro(release: Release, form: SigForm) -> None:
    if not form.knows(release):
        raise InputError(f"There is no retro of {release}: that release is not known.")


def _check_meets_on(day: date, calendar: Calendar | None) -> None:
    if calendar and not calendar.meets_on(day):
        raise InputError(f"There is no meeting on {format_day(day)}.")


def _check_written_at(day: date, topic_id: str | None, log: MeetingLog) -> None:
    """Refuse a note unless it is for the meeting at hand, or for an earlier one."""
    if day not in log.days_with_notes:
        _check_meets_on(day, log.scope.meeting.calendar)
    if day > log.scope.meeting.day:
        raise InputError(f"The meeting of {format_day(day)} is not the next one.")
    if topic_id and all(entry.id != topic_id for entry in log.topics_on(day)):
        raise InputError(f"That topic is not on the agenda of {format_day(day)}.")


def _check_is_the_last(day: date, log: MeetingLog) -> None:
    calendar = log.scope.meeting.calendar
    if calendar and log.is_over(later := calendar.on_or_after(day + timedelta(days=1))):
        raise InputError(
            f"The meeting of {format_day(later)} has been held since. This would alter its notes."
        )


def _check_not_held(day: date, log: MeetingLog) -> None:
    if log.was_held(day):
        raise InputError(
            f"The meeting of {format_day(day)} has decisions in its notes. "
            "Remove them first, if it was not held."
        )


def _check_not_cancelled(day: date, log: MeetingLog) -> None:
    if (calendar := log.scope.meeting.calendar) and day in calendar.cancelled:
        raise InputError(f"The meeting of {format_day(day)} has been cancelled since.")


def _check_no_notes_yet(log: MeetingLog) -> None:
    if (day := log.scope.meeting.day) in log.days_with_notes:
        raise InputError(
            f"The meeting of {format_day(day)} has notes. Change the weeks once it is over."
        )
