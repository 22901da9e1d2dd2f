"""The forms of the entries on KEPs, items and retros, and the list of all forms."""

from datetime import timedelta
from typing import Any, get_args

from django import forms

from sigtrack import clock
from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import CheckState, parse_number
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.releases import Release
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.wording import shortened
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.entries import checks
from sigtrack.reports.entries.listing import holder
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.scope import Scope
from sigtrack.store.entries import in_force
from sigtrack.store.keps.keps import keps
from sigtrack.store.keps.links import claimed_for
from sigtrack.web.editing import meeting_forms
from sigtrack.web.editing.base import EntryForm, ItemForm, KepForm, KepsForm, SigForm
from sigtrack.web.editing.choices import (
    UNCHOSEN,
    allowed,
    choices_of,
    doubt_about,
    keep_to_cycle,
    offer,
)
from sigtrack.web.editing.fields import DayField, RefField, TextField

_CLEARS_REASON = forms.Select(attrs={"data-clears": "reason"})


class WranglerForm(KepsForm):
    content_class = entries.Wrangler
    action, noun = "Set the wrangler", "wrangler"
    edits = ("login",)
    reach = "This corrects every date. To hand over from now on, use “Set the wrangler”."

    login = forms.CharField(label="GitHub login")

    def follow_up(self) -> str:
        return doubt_about(self.cleaned_data["login"])


class NoteForm(KepsForm):
    content_class = entries.Note
    action, noun = "Add a note", "note"
    edits = ("text",)

    text = TextField(label="Note")


class StatusOverrideForm(KepsForm):
    content_class = entries.StatusOverride
    action, noun = "Override the status", "status"
    edits = ("status", "reason")

    status = forms.ChoiceField(
        choices=[UNCHOSEN, *choices_of(allowed(entries.StatusOverride, "status"))],
        widget=_CLEARS_REASON,
    )
    reason = TextField()

    def narrow(self, scope: Scope) -> bool:
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        possible = choices_of(checks.possible_statuses(kep, release, scope)[::-1])
        return offer(self, "status", [UNCHOSEN, *possible]) and bool(possible)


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
        choices=choices_of(verdict for verdict in Verdict if verdict is not Verdict.UNKNOWN),
        initial=Verdict.PENDING,
    )
    until = DayField(label="New deadline, Anywhere on Earth", required=False)
    requested_on = DayField(label="Asked on", required=False)
    url = forms.CharField(label="Link to the request", required=False)

    def narrow(self, scope: Scope) -> bool:
        keep_to_cycle(self, "until", scope)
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


class PlanDecisionForm(KepForm):
    content_class = entries.PlanDecision
    action, noun = "Decide", "decision"
    edits = ("decision", "priority", "approver", "reason")

    decision = forms.ChoiceField(
        choices=[("accepted", "Accept"), ("declined", "Decline")],
        widget=_CLEARS_REASON,
    )
    priority = forms.ChoiceField(
        choices=[("", "None"), *choices_of(get_args(entries.Priority))], required=False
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
        doubt = doubt_about(said["approver"]) if said["approver"] else ""
        return f"It is in the plan of sig/{next(owners, 'unknown')}. {doubt}"


class SoftFreezeForm(SigForm):
    content_class = entries.SoftFreeze
    action, noun = "Set the soft freeze", "soft freeze"
    edits = ("day",)

    release = forms.CharField()
    day = DayField(label="Day, Anywhere on Earth")

    def narrow(self, scope: Scope) -> bool:
        return keep_to_cycle(self, "day", scope)


class MoveForm(ItemForm):
    content_class = entries.Move
    action, noun = "Move to a lane", "move"
    edits = ("lane",)

    lane = forms.ChoiceField(choices=[(lane.value, lane.label) for lane in Lane])

    def narrow(self, scope: Scope) -> bool:
        item = self.held_item()
        lanes = checks.possible_lanes(item, scope) if item else list(Lane)
        return offer(self, "lane", [(lane.value, lane.label) for lane in lanes])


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


class OutcomeForm(KepForm):
    content_class = entries.OutcomeCorrection
    action, noun = "Correct the outcome", "outcome"
    edits = ("outcome", "reason")

    outcome = forms.ChoiceField(
        choices=[UNCHOSEN, *choices_of(allowed(entries.OutcomeCorrection, "outcome"))],
        widget=_CLEARS_REASON,
    )
    reason = TextField()


class RetroNoteForm(SigForm):
    content_class = entries.RetroNote
    action, noun = "Add a note", "note"
    edits = ("went_well", "text")

    release = forms.CharField()
    went_well = forms.ChoiceField(choices=[(True, "Went well"), (False, "Could be better")])
    text = TextField(label="Note")


class JobIssueForm(SigForm, ItemForm):
    content_class = entries.JobIssue
    action, noun = "Link an issue", "link"
    edits = ("item", "linked")

    failure = forms.CharField(required=False)  # the key of a row
    item = RefField(label="Issue")
    test = forms.CharField(label="Test", required=False)
    linked = forms.ChoiceField(label="Link", choices=[(True, "Link it"), (False, "Unlink it")])

    subject = ""

    def narrow(self, scope: Scope) -> bool:
        self.fields["test"].widget = forms.HiddenInput()
        if not self.edited:
            row = ci_report(scope).row(self.given("failure"))
            self.subject, tests = shortened(row.name, 90), sorted(row.tests)
            choices = [("", f"All {len(tests)} tests"), *((str(n), x) for n, x in enumerate(tests))]
            if tests[1:]:
                self.fields["test"].widget = forms.Select(choices=choices)
        return True

    def what_holds(self) -> dict[str, Any]:
        return {}

    def values_of_each(self) -> list[dict[str, Any]]:
        values = self.content_values()
        if self.edited:
            return [dict(self.edited.content) | values]
        row, ref = ci_report(self.scope()).row(self.given("failure")), self.cleaned_data["item"]
        tests = [x for n, x in enumerate(sorted(row.tests)) if values.get("test") in (None, str(n))]
        if row.tests and not tests:
            raise InputError("Choose one of the tests.")
        each = [values | {"dashboard": x.dashboard, "tab": x.tab, "tests": tests} for x in row.jobs]
        said = entries.JobIssue.model_validate(each[0])
        shown = row.issues if said.linked else (*row.issues, *row.perhaps)
        held = holder(said, self.scope())
        # Unless it is a double click, which is told that it was saved already.
        if said.linked == any((x.repo, x.number) == ref for x in shown) and not (
            held and held.content == said
        ):
            raise InputError(
                f"{ref} is {'already' if said.linked else 'not'} linked to this failure."
            )
        return each


FORMS: dict[str, type[EntryForm]] = {
    form.kind(): form
    for form in (
        WranglerForm,
        NoteForm,
        StatusOverrideForm,
        LinkCorrectionForm,
        ExceptionForm,
        PlanDecisionForm,
        SoftFreezeForm,
        MoveForm,
        SnoozeForm,
        OutcomeForm,
        RetroNoteForm,
        meeting_forms.ActionItemForm,
        meeting_forms.ActionDoneForm,
        JobIssueForm,
        meeting_forms.CancellationForm,
        meeting_forms.MeetingWeeksForm,
        meeting_forms.TopicForm,
        meeting_forms.TopicOrderForm,
        meeting_forms.DecisionForm,
    )
}


def form_class_of(entry: entries.Entry[Any]) -> type[EntryForm]:
    return FORMS[entry.content.kind]
