"""These forms make the entries on pull requests and issues."""

from datetime import timedelta
from typing import Any

from django import forms

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import CheckState
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.wording import shortened
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.entries.listing import holder
from sigtrack.reports.triage.urgency import can_be_in, is_blocker, lane_now
from sigtrack.store.items import visibility
from sigtrack.web.editing.forms.base import ItemForm, SigForm
from sigtrack.web.editing.forms.fields import DayField, RefField


class MoveForm(ItemForm):
    kind = "move"
    action, noun = "Move to a lane", "move"
    edits = ("lane",)

    lane = forms.ChoiceField(choices=[(lane.value, lane.label) for lane in Lane])

    def narrow(self) -> bool:
        lanes = self._possible_lanes(self.held_item) if self.held_item else list(Lane)
        return self.offer("lane", [(lane.value, lane.label) for lane in lanes])

    def check(self, said: entries.Move) -> None:
        item = _open_item(self)
        if said.lane is lane_now(item, self.scope):
            raise InputError(f"{said.ref} is in “{said.lane.label}” already.")
        if said.lane not in self._possible_lanes(item):
            what = "A pull request" if item.is_pull else "An issue"
            why = " with the labels that it has" if item.type in said.lane.holds else ""
            raise InputError(f"{what} cannot be in “{said.lane.label}”{why}.")

    def _possible_lanes(self, item: ItemAsOf) -> list[Lane]:
        now = lane_now(item, self.scope)
        return [lane for lane in Lane if lane is not now and can_be_in(lane, item, self.scope)]


class SnoozeForm(ItemForm):
    kind = "snooze"
    action, noun = "Snooze", "snooze"
    edits = ("until",)

    until = DayField(label="Back on")

    def narrow(self) -> bool:
        self.fields["until"].widget.attrs["min"] = str(self.as_of.date() + timedelta(days=1))
        return True

    def content_values(self) -> dict[str, Any]:
        item = self.held_item
        failing = sorted(item.failing_jobs) if item and item.checks is CheckState.FAILURE else None
        return super().content_values() | {"failing_jobs": failing}

    def check(self, said: entries.Snooze) -> None:
        if is_blocker(_open_item(self), self.scope):
            raise InputError(f"{said.ref} blocks the release, so it cannot be snoozed.")
        if said.until <= self.as_of.date():
            raise InputError("Choose a day after today.")

    def follow_up(self) -> str:
        return "It comes back sooner if someone acts on it."


class JobIssueForm(SigForm, ItemForm):
    kind = "job_issue"
    action, noun = "Link an issue", "link"
    edits = ("item", "linked")

    failure = forms.CharField(required=False)  # the key of a row
    item = RefField(label="Issue")
    test = forms.CharField(label="Test", required=False)
    linked = forms.ChoiceField(label="Link", choices=[(True, "Link it"), (False, "Unlink it")])

    subject = ""

    def narrow(self) -> bool:
        self.fields["test"].widget = forms.HiddenInput()
        if not self.edited:
            row = ci_report(self.scope).row(self.given("failure"))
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
        row, ref = ci_report(self.scope).row(self.given("failure")), self.cleaned_data["item"]
        tests = [x for n, x in enumerate(sorted(row.tests)) if values.get("test") in (None, str(n))]
        if row.tests and not tests:
            raise InputError("Choose one of the tests.")
        each = [values | {"dashboard": x.dashboard, "tab": x.tab, "tests": tests} for x in row.jobs]
        said = entries.JobIssue.model_validate(each[0])
        shown = row.issues if said.linked else (*row.issues, *row.perhaps)
        held = holder(said, self.scope)
        # Unless it is a double click, which is told that it was saved already.
        if said.linked == any((x.repo, x.number) == ref for x in shown) and not (
            held and held.content == said
        ):
            raise InputError(
                f"{ref} is {'already' if said.linked else 'not'} linked to this failure."
            )
        return each

    def check(self, said: entries.JobIssue) -> None:
        if (item := self.held_item) is None or item.is_pull or not item.is_open:
            raise InputError(f"{said.ref} is not known as an open issue. Check the number.")


def _open_item(form: ItemForm) -> ItemAsOf:
    if not (item := form.held_item):
        raise NotFoundError(f"{form.subject} is not known.")
    if not item.is_open:
        raise InputError(f"{item.ref} is {item.snapshot.state}, so it is in no list to be triaged.")
    if item.ref.repo in visibility.dropped(form.as_of):
        raise InputError(f"{item.ref.repo} is no longer polled, so its items are in no list.")
    return item
