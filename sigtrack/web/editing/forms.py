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
from sigtrack.domain.meeting.bullets import split_topics
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.wording import spelled
from sigtrack.reports.entries import checks, meeting_checks
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.subjects import (
    ask_for_unread,
    subjects,
    targets_of,
    with_repositories,
)
from sigtrack.reports.scope import Scope
from sigtrack.reports.search import is_seen
from sigtrack.reports.tables import listed
from sigtrack.store.entries import in_force
from sigtrack.store.keps.keps import keps
from sigtrack.store.keps.links import claimed_for
from sigtrack.web.editing.base import EntryForm, ItemForm, KepForm, KepsForm, MeetingForm, SigForm
from sigtrack.web.editing.fields import DayField, LinkField, RefField, TextField

MOST_TOPICS = 50

_UNCHOSEN = ("", "Choose…")

F = TypeVar("F", bound=EntryForm)

FORMS: dict[str, type[EntryForm]] = {}  # by kind


def register(form: type[F]) -> type[F]:
    FORMS[form.kind()] = form
    return form


def form_class_of(entry: entries.Entry[Any]) -> type[EntryForm]:
    return FORMS[entry.content.kind]


def _choices(values: Iterable[str | date]) -> list[tuple[str, str]]:
    return list(map(_choice, values))


def _choice(value: str | date) -> tuple[str, str]:
    return str(value), f"{value:%a} {format_day(value)}" if isinstance(value, date) else spelled(
        value
    )


def _allowed(kind: type[entries.Content], name: str) -> tuple[str, ...]:
    return get_args(kind.model_fields[name].annotation)


def _offer(form: EntryForm, name: str, choices: list[tuple[str, str]]) -> bool:
    """Show the field as a menu. An edit can always leave it as it is."""
    if form.edited and (held := form.initial[name]) and str(held) not in dict(choices):
        choices = [(str(held), f"{_choice(held)[1]} (as it is)"), *choices]
    if not form.fields[name].widget.is_hidden:
        form.fields[name].widget = forms.Select(choices=choices)
    return bool(choices)


def _offer_days(form: EntryForm, days: Iterable[date]) -> bool:
    return _offer(form, "day", _choices(days))


def _keep_to_cycle(form: EntryForm, name: str, scope: Scope) -> bool:
    if days := checks.cycle_days(Release.parse(form.given("release")), scope):
        form.fields[name].widget.attrs |= {"min": str(days[0]), "max": str(days[1])}
    return days is not None


def _doubt_about(typed: str) -> str:
    is_known = is_seen(login := entries.parse_login(typed), clock.now())
    return "" if is_known else f"sigtrack has not seen the login {login}: is it spelt right?"


@register
class WranglerForm(KepsForm):
    content_class = entries.Wrangler
    action, noun = "Set the wrangler", "wrangler"
    edits = ("login",)
    reach = "This corrects every date. To hand over from now on, use “Set the wrangler”."

    login = forms.CharField(label="GitHub login")

    def follow_up(self) -> str:
        return _doubt_about(self.cleaned_data["login"])


@register
class NoteForm(KepsForm):
    content_class = entries.Note
    action, noun = "Add a note", "note"
    edits = ("text",)

    text = TextField(label="Note")


@register
class StatusOverrideForm(KepsForm):
    content_class = entries.StatusOverride
    action, noun = "Override the status", "status"
    edits = ("status", "reason")

    status = forms.ChoiceField(
        choices=[_UNCHOSEN, *_choices(_allowed(entries.StatusOverride, "status"))]
    )
    reason = TextField()

    def narrow(self, scope: Scope) -> bool:
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        possible = _choices(checks.possible_statuses(kep, release, scope)[::-1])
        return _offer(self, "status", [_UNCHOSEN, *possible]) and bool(possible)


@register
class LinkCorrectionForm(KepForm, ItemForm):
    content_class = entries.LinkCorrection
    action, noun = "Correct a link", "link"
    edits = ("item", "linked")

    item = RefField(label="Pull request")
    linked = forms.ChoiceField(
        label="Part of this KEP", choices=[(True, "Yes, link it"), (False, "No, unlink it")]
    )

    def follow_up(self) -> str:
        """Give the title, since a mistyped number is often some other pull request."""
        [said], item = self.contents, self.held_item()
        if not (isinstance(said, entries.LinkCorrection) and said.linked and item):
            return ""
        cited = claimed_for(said.ref, clock.now()) - {said.kep}
        doubt = f" It also belongs to KEP-{min(cited)}: is the number right?" if cited else ""
        return f"Its title is “{item.snapshot.title}”.{doubt}"


@register
class ExceptionForm(KepForm):
    content_class = entries.ExceptionEntry
    action, noun = "Enter an exception", "exception"
    edits = ("status", "until", "requested_on", "url")

    freeze = forms.ChoiceField(
        choices=[(each.value, each.phase.label) for each in Freeze],
        initial=Freeze.ENHANCEMENTS,
        widget=forms.Select(attrs={"data-clears": "until requested_on url"}),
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

    def what_holds(self) -> dict[str, Any]:
        """Open on the KEP's last request, whether it was entered here or by the release team."""
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        tries = (
            x for x in attempts_of(keps([kep], clock.now()), self.scope()) if x.release == release
        )
        requests = [request for each in tries for request in each.exceptions if request.freeze]
        if not requests:
            return {}
        last = max(reversed(requests), key=lambda each: each.status is Verdict.PENDING)
        entered = in_force(
            clock.now(), entries.ExceptionEntry, kep=kep, release=release, freeze=last.freeze
        )
        values = {
            name: getattr(last, name) for name in ("freeze", "status", "until", "requested_on")
        }
        return values | {"url": last.thread, "opened_on": entered[-1].id if entered else ""}


@register
class PlanDecisionForm(KepForm):
    content_class = entries.PlanDecision
    action, noun = "Decide", "decision"
    edits = ("decision", "priority", "approver", "reason")

    decision = forms.ChoiceField(
        choices=[("accepted", "Accept"), ("declined", "Decline")],
        widget=forms.Select(attrs={"data-clears": "reason"}),
    )
    priority = forms.ChoiceField(
        choices=[("", "None"), *_choices(get_args(entries.Priority))], required=False
    )
    approver = forms.CharField(label="Approver’s GitHub login", required=False)
    reason = TextField(label="Reason, which declining needs", required=False)

    def replacing(
        self, held: entries.Entry[Any] | None, content: entries.Content
    ) -> entries.Content:
        """Drop a reason that was given for the opposite decision."""
        new = dict(content := super().replacing(held, content))
        if (
            held
            and held.content.decision != new["decision"]
            and held.content.reason == new["reason"]
        ):
            return content.model_copy(update={"reason": None})
        return content

    def follow_up(self) -> str:
        """Name the SIG, since a mistyped number is often another's KEP."""
        said, now = self.cleaned_data, clock.now()
        owners = (sig for kep in keps([said["kep"]], now) for sig in kep.owners_at(now))
        doubt = _doubt_about(said["approver"]) if said["approver"] else ""
        return f"It is in the plan of sig/{next(owners, 'unknown')}. {doubt}"


@register
class SoftFreezeForm(SigForm):
    content_class = entries.SoftFreeze
    action, noun = "Set the soft freeze", "soft freeze"
    edits = ("day",)

    release = forms.CharField()
    day = DayField(label="Day, Anywhere on Earth")

    def narrow(self, scope: Scope) -> bool:
        return _keep_to_cycle(self, "day", scope)


@register
class MoveForm(ItemForm):
    content_class = entries.Move
    action, noun = "Move to a lane", "move"
    edits = ("lane",)

    lane = forms.ChoiceField(choices=[(lane.value, lane.label) for lane in Lane])

    def narrow(self, scope: Scope) -> bool:
        item = self.held_item()
        lanes = checks.possible_lanes(item, scope) if item else list(Lane)
        return _offer(self, "lane", [(lane.value, lane.label) for lane in lanes])


@register
class SnoozeForm(ItemForm):
    content_class = entries.Snooze
    action, noun = "Snooze", "snooze"
    edits = ("until",)

    until = DayField(label="Back on")

    def narrow(self, scope: Scope) -> bool:
        self.fields["until"].widget.attrs["min"] = str(scope.as_of.date() + timedelta(days=1))
        return True

    def follow_up(self) -> str:
        return "It comes back sooner if someone acts on it."

    def content_values(self) -> dict[str, Any]:
        item = self.held_item()
        failing = sorted(item.failing_jobs) if item and item.checks is CheckState.FAILURE else None
        return super().content_values() | {"failing_jobs": failing}


@register
class OutcomeForm(KepForm):
    content_class = entries.OutcomeCorrection
    action, noun = "Correct the outcome", "outcome"
    edits = ("outcome", "reason")

    outcome = forms.ChoiceField(
        choices=[_UNCHOSEN, *_choices(_allowed(entries.OutcomeCorrection, "outcome"))]
    )
    reason = TextField()


@register
class RetroNoteForm(SigForm):
    content_class = entries.RetroNote
    action, noun = "Add a note", "note"
    edits = ("went_well", "text")

    release = forms.CharField()
    went_well = forms.ChoiceField(choices=[(True, "Went well"), (False, "Could be better")])
    text = TextField(label="Note")


@register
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
        return _doubt_about(self.cleaned_data["owner"])


@register
class ActionDoneForm(SigForm):
    content_class = entries.ActionDone
    action = "Mark as done"

    action_id = forms.CharField()


@register
class JobIssueForm(SigForm, ItemForm):
    content_class = entries.JobIssue
    action, noun = "Link an issue", "link"
    edits = ("item", "linked")

    tabs = forms.CharField()  # a line for each, as dashboard#tab
    item = RefField(label="Issue")
    linked = forms.ChoiceField(label="About this job", choices=[(True, "Yes"), (False, "No")])

    def values_of(self, content: entries.Content) -> dict[str, Any]:
        values = super().values_of(content)
        return values | {"tabs": f"{values['dashboard']}#{values['tab']}"}

    def values_of_each(self) -> list[dict[str, Any]]:
        values, tabs = self.content_values(), self.cleaned_data["tabs"].splitlines()
        parts = (line.partition("#") for line in dict.fromkeys(tabs[:200]))
        return [values | {"dashboard": dashboard, "tab": tab} for dashboard, _, tab in parts]


@register
class CancellationForm(MeetingForm):
    content_class = entries.Cancellation
    action, noun = "Cancel a meeting", "cancellation"
    edits = ("day",)

    day = DayField(label="Day of the meeting")

    def narrow(self, scope: Scope) -> bool:
        if days := meeting_checks.meetings_to_cancel(scope):
            self.initial.setdefault("day", days[1])  # the one at hand has a button of its own
        return _offer_days(self, days)

    def follow_up(self) -> str:
        return "The next one covers its time too, and takes its topics and action items."


@register
class MeetingWeeksForm(MeetingForm):
    content_class = entries.MeetingWeeks
    action, noun = "Set the weeks", "weeks"
    edits = ("day",)

    day = DayField(label="Day of the next meeting")

    def narrow(self, scope: Scope) -> bool:
        return _offer_days(self, meeting_checks.possible_anchors(scope))

    def what_holds(self) -> dict[str, Any]:
        return {}  # only the other weeks are offered


@register
class TopicForm(MeetingForm):
    content_class = entries.Topic
    action, noun = "Add a topic", "topic"
    edits = ("text", "link", "presenter", "day")
    reach = "A correction shows on every date, marked as edited."

    text = TextField(label="Topic", strip=False, help_text="A list of bullets adds one for each.")
    link = LinkField(
        label="KEPs, pull requests or links", required=False, max_length=entries.MAX_TEXT_LENGTH
    )
    presenter = forms.CharField(
        label="Presented by", required=False, max_length=entries.MAX_NAME_LENGTH
    )
    day = DayField(label="Meeting")
    afterwards = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def narrow(self, scope: Scope) -> bool:
        log = MeetingLog(scope)
        if self.edited and self.edited.id in log.reached:
            self.fields["day"].widget = forms.HiddenInput()
        return _offer_days(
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


@register
class TopicOrderForm(MeetingForm):
    content_class = entries.TopicOrder
    action = "Order the topics"

    # One move, and not the whole order, so that an old tab undoes nobody else's.
    topic_id = forms.CharField()
    past = forms.CharField()  # the topic that it overtakes
    way = forms.ChoiceField(choices=_choices(["up", "down"]))

    def content_values(self) -> dict[str, Any]:
        values, scope = super().content_values(), self.scope()
        moved, past, way = (values.pop(name) for name in ("topic_id", "past", "way"))
        ids = [entry.id for entry in MeetingLog(scope).topics_on(scope.meeting_day)]
        if moved == past or not {moved, past} <= set(ids):
            raise InputError(meeting_checks.TOPICS_CHANGED)
        ids.remove(moved)
        ids.insert(ids.index(past) + (way == "down"), moved)
        return values | {"topic_ids": ids}


@register
class DecisionForm(SigForm):
    content_class = entries.Decision
    action, noun = "Note a decision", "decision"
    edits = ("text",)

    topic_id = forms.CharField()
    day = DayField()
    text = TextField(label="What was decided", required=False)
