"""The forms of the entries that make up a meeting."""

from typing import Any

from django import forms

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from sigtrack.domain.meeting.topics import split_topics
from sigtrack.reports.entries import meeting_checks
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.subjects import (
    ask_for_unread,
    subjects,
    targets_of,
    with_repositories,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import listed
from sigtrack.web.editing.base import MeetingForm, SigForm
from sigtrack.web.editing.choices import choices_of, doubt_about, offer_days
from sigtrack.web.editing.fields import DayField, LinkField, TextField

MOST_TOPICS = 50


class ActionItemForm(MeetingForm):
    content_class = entries.ActionItem
    action, noun = "Add an action item", "action item"
    edits = ("text", "owner")

    release = forms.CharField(required=False, widget=forms.HiddenInput)
    day = DayField(required=False, widget=forms.HiddenInput)
    topic_id = forms.CharField(required=False, widget=forms.HiddenInput)
    text = TextField(label="What to do")
    owner = forms.CharField(label="Owner’s GitHub login")

    def follow_up(self) -> str:
        return doubt_about(self.cleaned_data["owner"])


class ActionDoneForm(SigForm):
    content_class = entries.ActionDone
    action = "Mark as done"

    action_id = forms.CharField()


class CancellationForm(MeetingForm):
    content_class = entries.Cancellation
    action, noun = "Cancel a meeting", "cancellation"
    edits = ("day",)

    day = DayField(label="Day of the meeting")

    def narrow(self, scope: Scope) -> bool:
        if days := meeting_checks.meetings_to_cancel(scope):
            self.initial.setdefault("day", days[1])  # the one at hand has a button of its own
        return offer_days(self, days)

    def follow_up(self) -> str:
        return "The next one covers its time too, and takes its topics and action items."


class MeetingWeeksForm(MeetingForm):
    content_class = entries.MeetingWeeks
    action, noun = "Set the weeks", "weeks"
    edits = ("day",)

    day = DayField(label="Day of the next meeting")

    def narrow(self, scope: Scope) -> bool:
        return offer_days(self, meeting_checks.possible_anchors(scope))

    def what_holds(self) -> dict[str, Any]:
        return {}  # only the other weeks are offered


class TopicForm(MeetingForm):
    content_class = entries.Topic
    action, noun = "Add a topic", "topic"
    edits = ("text", "link", "presenter", "day")
    reach = "A correction shows on every date, marked as edited."

    text = TextField(label="Topic", strip=False, help_text="A list of bullets adds one for each.")
    link = LinkField(
        label="KEPs, pull requests or links", required=False, max_length=MAX_TEXT_LENGTH
    )
    presenter = forms.CharField(label="Presented by", required=False, max_length=MAX_NAME_LENGTH)
    day = DayField(label="Meeting")
    afterwards = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def narrow(self, scope: Scope) -> bool:
        log = MeetingLog(scope)
        if self.edited and self.edited.id in log.reached:
            self.fields["day"].widget = forms.HiddenInput()
        return offer_days(
            self, (x for x in meeting_checks.meetings_ahead(scope) if not log.is_over(x))
        )

    def clean_text(self) -> str:
        if not self.cleaned_data["text"].strip():
            raise forms.ValidationError(self.fields["text"].error_messages["required"])
        return str(self.cleaned_data["text"])

    def values_of_each(self) -> list[dict[str, Any]]:
        values, scope = self.content_values(), self.scope()
        log, day = MeetingLog(scope), values["day"]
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

    def follow_up(self) -> str:
        """Ask for the links that are not known, and name them, since they are often mistyped."""
        scope, topics = self.scope(), (x for x in self.contents if isinstance(x, entries.Topic))
        targets = {x for said in topics for x in targets_of(said, scope.as_of, scope)}
        ask_for_unread(targets, scope)
        unread = sorted(
            x.name for x in subjects(targets, scope).values() if x.state and not x.title
        )
        return f"sigtrack has not read {listed(unread)}: is the number right?" if unread else ""


class TopicOrderForm(MeetingForm):
    content_class = entries.TopicOrder
    action = "Order the topics"

    # One move, and not the whole order, so that an old tab undoes nobody else's.
    topic_id = forms.CharField()
    past = forms.CharField()  # the topic that it overtakes
    way = forms.ChoiceField(choices=choices_of(["up", "down"]))

    def content_values(self) -> dict[str, Any]:
        values, scope = super().content_values(), self.scope()
        moved, past, way = (values.pop(name) for name in ("topic_id", "past", "way"))
        ids = [entry.id for entry in MeetingLog(scope).topics_on(scope.meeting.day)]
        if moved == past or not {moved, past} <= set(ids):
            raise InputError(meeting_checks.TOPICS_CHANGED)
        ids.remove(moved)
        ids.insert(ids.index(past) + (way == "down"), moved)
        return values | {"topic_ids": ids}


class DecisionForm(SigForm):
    content_class = entries.Decision
    action, noun = "Note a decision", "decision"
    edits = ("text",)

    topic_id = forms.CharField()
    day = DayField()
    text = TextField(label="What was decided", required=False)
