"""One form for each kind of entry in `domain.entries`."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, TypeVar, get_args

from django import forms

from sigtrack import clock
from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import CheckState, parse_number
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.wording import spelled
from sigtrack.reports.entries import checks, meeting_checks
from sigtrack.reports.meeting.subjects import subjects, with_repositories
from sigtrack.reports.meeting.topics import topics_on
from sigtrack.reports.scope import Scope
from sigtrack.reports.search import is_seen
from sigtrack.reports.tables import listed
from sigtrack.store.keps.keps import keps
from sigtrack.store.keps.links import claimed_for
from sigtrack.web.editing.base import EntryForm, ItemForm, KepForm, KepsForm, MeetingForm, SigForm
from sigtrack.web.editing.fields import DayField, LinkField, RefField, TextField

F = TypeVar("F", bound=EntryForm)

FORMS: dict[str, type[EntryForm]] = {}  # by kind


def register(form: type[F]) -> type[F]:
    FORMS[form.kind()] = form
    return form


def _choices(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(str(value), spelled(value)) for value in values]


def _offer(form: EntryForm, name: str, choices: list[tuple[str, str]]) -> bool:
    if not form.fields[name].widget.is_hidden:
        form.fields[name].widget = forms.Select(choices=choices)
    return bool(choices)


def _offer_days(form: EntryForm, days: Iterable[date]) -> bool:
    return _offer(form, "day", [(str(day), f"{day:%a} {format_day(day)}") for day in days])


def _keep_to_cycle(form: EntryForm, name: str, scope: Scope) -> bool:
    if days := checks.cycle_days(Release.parse(form.given("release")), scope):
        form.fields[name].widget.attrs |= {"min": str(days[0]), "max": str(days[1])}
    return days is not None


def _doubt_about(login: str) -> str:
    is_known = is_seen(login, clock.now())
    return "" if is_known else f" sigtrack has not seen the login {login}: is it spelt right?"


@register
class WranglerForm(KepsForm):
    content_class = entries.Wrangler
    action = "Set the wrangler"
    done = "Wrangler set."

    login = forms.CharField(label="GitHub login")

    @property
    def confirmation(self) -> str:
        login = entries.parse_login(self.cleaned_data["login"])
        return f"{super().confirmation}{_doubt_about(login)}"


@register
class NoteForm(KepsForm):
    content_class = entries.Note
    action = "Add a note"
    done = "Note added."

    text = TextField(label="Note")


@register
class StatusOverrideForm(KepsForm):
    content_class = entries.StatusOverride
    action = "Override the status"
    done = "Status overridden."

    status = forms.ChoiceField(
        choices=_choices(get_args(entries.StatusOverride.model_fields["status"].annotation))
    )
    reason = TextField()

    def narrow(self, scope: Scope) -> bool:
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        return _offer(self, "status", _choices(checks.possible_statuses(kep, release, scope)[::-1]))


@register
class LinkCorrectionForm(KepForm, ItemForm):
    content_class = entries.LinkCorrection
    action = "Correct a link"

    item = RefField(label="Pull request")
    linked = forms.ChoiceField(
        label="Part of this KEP", choices=[(True, "Yes, link it"), (False, "No, unlink it")]
    )

    @property
    def confirmation(self) -> str:
        """With the title, since a mistyped number is often some other pull request."""
        [said], item = self.contents, self.held_item()
        if not (isinstance(said, entries.LinkCorrection) and said.linked and item):
            return f"{said}."
        cited = claimed_for(said.ref, clock.now()) - {said.kep}
        doubt = f" It also belongs to KEP-{min(cited)}: is the number right?" if cited else ""
        return f"{said}, “{item.snapshot.title}”.{doubt}"


@register
class ExceptionForm(KepForm):
    content_class = entries.ExceptionEntry
    action = "Enter an exception"
    done = "Exception entered."

    freeze = forms.ChoiceField(
        choices=[(each.value, each.phase.label) for each in Freeze], initial=Freeze.ENHANCEMENTS
    )
    status = forms.ChoiceField(
        choices=_choices(verdict for verdict in Verdict if verdict is not Verdict.UNKNOWN),
        initial=Verdict.PENDING,
    )
    until = DayField(label="New deadline, Anywhere on Earth", required=False)
    requested_on = DayField(label="Asked on", required=False)
    url = forms.CharField(label="Link to the request", required=False)

    def narrow(self, scope: Scope) -> bool:
        _keep_to_cycle(self, "until", scope)
        return True


@register
class PlanDecisionForm(KepForm):
    content_class = entries.PlanDecision
    action = "Decide"

    decision = forms.ChoiceField(choices=[("accepted", "Accept"), ("declined", "Decline")])
    priority = forms.ChoiceField(
        choices=[("", "None"), *_choices(get_args(entries.Priority))], required=False
    )
    approver = forms.CharField(label="Approver’s GitHub login", required=False)
    reason = TextField(label="Reason, which declining needs", required=False)

    @property
    def confirmation(self) -> str:
        """With the SIG, since a mistyped number is often another's KEP."""
        said, now = self.cleaned_data, clock.now()
        owners = (sig for kep in keps([said["kep"]], now) for sig in kep.owners_at(now))
        doubt = _doubt_about(entries.parse_login(said["approver"])) if said["approver"] else ""
        sig = next(owners, "unknown")
        return f"KEP-{said['kep']} {said['decision']}, in the plan of sig/{sig}.{doubt}"


@register
class SoftFreezeForm(SigForm):
    content_class = entries.SoftFreeze
    action = "Set the soft freeze"
    done = "Soft freeze set."

    release = forms.CharField()
    day = DayField(label="Day, Anywhere on Earth")

    def narrow(self, scope: Scope) -> bool:
        return _keep_to_cycle(self, "day", scope)


@register
class MoveForm(ItemForm):
    content_class = entries.Move
    action = "Move to a lane"
    done = "Moved {item}, until it changes."

    lane = forms.ChoiceField(choices=[(lane.value, lane.label) for lane in Lane])

    def narrow(self, scope: Scope) -> bool:
        item = self.held_item()
        lanes = checks.possible_lanes(item, scope) if item else list(Lane)
        return _offer(self, "lane", [(lane.value, lane.label) for lane in lanes])


@register
class SnoozeForm(ItemForm):
    content_class = entries.Snooze
    action = "Snooze"
    done = "Snoozed {item} until {until}, or until it changes."

    until = DayField(label="Back on")

    def narrow(self, scope: Scope) -> bool:
        self.fields["until"].widget.attrs["min"] = str(scope.as_of.date() + timedelta(days=1))
        return True

    def content_values(self) -> dict[str, Any]:
        item = self.held_item()
        failing = sorted(item.failing_jobs) if item and item.checks is CheckState.FAILURE else None
        return super().content_values() | {"failing_jobs": failing}


@register
class OutcomeForm(KepForm):
    content_class = entries.OutcomeCorrection
    action = "Correct the outcome"
    done = "Outcome corrected."

    outcome = forms.ChoiceField(choices=_choices(Outcome))
    reason = TextField()


@register
class RetroNoteForm(SigForm):
    content_class = entries.RetroNote
    action = "Add a note"
    done = "Note added."

    release = forms.CharField()
    went_well = forms.ChoiceField(choices=[(True, "Went well"), (False, "Could be better")])
    text = TextField(label="Note")


@register
class ActionItemForm(MeetingForm):
    content_class = entries.ActionItem
    action = "Add an action item"
    done = "Action item added."

    release = forms.CharField(required=False, widget=forms.HiddenInput)
    day = DayField(required=False, widget=forms.HiddenInput)
    topic_id = forms.CharField(required=False, widget=forms.HiddenInput)
    text = TextField(label="What to do")
    owner = forms.CharField(label="Owner’s GitHub login")

    @property
    def confirmation(self) -> str:
        return f"{self.done}{_doubt_about(entries.parse_login(self.cleaned_data['owner']))}"


@register
class ActionDoneForm(SigForm):
    content_class = entries.ActionDone
    action = "Mark as done"
    done = "Marked as done."

    action_id = forms.CharField()


@register
class JobIssueForm(SigForm, ItemForm):
    content_class = entries.JobIssue
    action = "Link an issue"
    done = "Saved for {item}."

    tabs = forms.CharField()  # a line for each, as dashboard#tab
    item = RefField(label="Issue")
    linked = forms.ChoiceField(choices=[(True, "Yes"), (False, "No")])

    def values_of_each(self) -> list[dict[str, Any]]:
        values, tabs = self.content_values(), self.cleaned_data["tabs"].splitlines()
        parts = (line.partition("#") for line in dict.fromkeys(tabs[:200]))
        return [values | {"dashboard": dashboard, "tab": tab} for dashboard, _, tab in parts]


@register
class CancellationForm(MeetingForm):
    content_class = entries.Cancellation
    action = "Cancel a meeting"
    done = "Meeting cancelled. The next one covers its time too, and takes its topics."

    day = DayField(label="Day of the meeting")

    def narrow(self, scope: Scope) -> bool:
        return _offer_days(self, meeting_checks.meetings_to_cancel(scope))


@register
class MeetingWeeksForm(MeetingForm):
    content_class = entries.MeetingWeeks
    action = "Set the weeks"
    done = "The next meeting is on {day}, and the later ones are counted from it."

    day = DayField(label="Day of the next meeting")

    def narrow(self, scope: Scope) -> bool:
        return _offer_days(self, meeting_checks.possible_anchors(scope))


@register
class TopicForm(MeetingForm):
    content_class = entries.Topic
    action = "Add a topic"
    done = "Topic added for {day}."

    text = TextField(label="Topic")
    link = LinkField(
        label="KEPs, pull requests or links", required=False, max_length=entries.MAX_TEXT_LENGTH
    )
    day = DayField(label="Meeting")

    def narrow(self, scope: Scope) -> bool:
        return _offer_days(self, meeting_checks.meetings_ahead(scope))

    def content_values(self) -> dict[str, Any]:
        values = super().content_values()
        link = with_repositories(values.get("link", ""), values["text"], self.scope())
        return values | {"link": link or None}

    @property
    def confirmation(self) -> str:
        """With what is not known, since that is often a mistyped number."""
        [said] = [x for x in self.contents if isinstance(x, entries.Topic)]
        found = subjects(said.targets, self.scope()).values()
        unread = [each.name for each in found if each.state and not each.title]
        doubt = f" sigtrack has not read {listed(unread)}: is the number right?" if unread else ""
        return f"{super().confirmation}{doubt}"


@register
class TopicOrderForm(MeetingForm):
    content_class = entries.TopicOrder
    action = "Order the topics"
    done = "Topic moved."

    # One move, and not the whole order, so that an old tab undoes nobody else's.
    topic_id = forms.CharField()
    past = forms.CharField()  # the topic that it overtakes
    way = forms.ChoiceField(choices=_choices(["up", "down"]))

    def content_values(self) -> dict[str, Any]:
        values, scope = super().content_values(), self.scope()
        moved, past, way = (values.pop(name) for name in ("topic_id", "past", "way"))
        ids = [entry.id for entry in topics_on(scope.meeting_day, scope)]
        if moved == past or not {moved, past} <= set(ids):
            raise InputError(meeting_checks.TOPICS_CHANGED)
        ids.remove(moved)
        ids.insert(ids.index(past) + (way == "down"), moved)
        return values | {"topic_ids": ids}


@register
class DecisionForm(SigForm):
    content_class = entries.Decision
    action = "Note a decision"
    done = "Noted for the meeting of {day}."

    topic_id = forms.CharField()
    day = DayField()
    text = TextField(label="What was decided", required=False)
