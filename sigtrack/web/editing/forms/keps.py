"""These forms take the entries on KEPs and on their deadlines."""

from datetime import date
from typing import Any, get_args

from django import forms

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.items import Ref, parse_number
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.exception_requests import Freeze, Verdict
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.times import end_of_day_anywhere, format_day
from sigtrack.reports.entries.listing import possible_statuses
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.kep import kep_report
from sigtrack.reports.keps.plan import is_plannable
from sigtrack.store import sources
from sigtrack.store.entries import in_force
from sigtrack.store.keps.keps import keps
from sigtrack.store.keps.links import claimed_for
from sigtrack.web.editing.forms.base import EntryForm, ItemForm, SigForm
from sigtrack.web.editing.forms.fields import DayField, KepsField, RefField, TextField, choices_of

_UNCHOSEN = ("", "Choose…")
_CLEARS_REASON = forms.Select(attrs={"data-clears": "reason"})


class _UnreadItemError(InputError):
    pass


def _allowed(kind: type[entries.Content], name: str) -> tuple[str, ...]:
    return get_args(kind.model_fields[name].annotation)


class KepForm(EntryForm):
    kep: forms.Field = forms.IntegerField(label="KEP")
    release = forms.CharField()

    @property
    def subject(self) -> str:
        kep, release = self.given("kep"), self.given("release")
        return f"KEP-{kep} in {release}" if kep.isdigit() and release else ""

    def aiming(self, said: entries.AboutKep) -> Kep:
        """Return the KEP if its page can show that release, and refuse the entry otherwise."""
        found = self.owners.keps_by_number[said.kep]
        for each in attempts_of(found, self.scope, [said.release]):
            return each.kep
        tried = [each.kep for each in attempts_of(found, self.scope)]
        if self.knows(said.release) and (untried := [kep for kep in found if kep not in tried]):
            return untried[0]
        raise _not_aimed(said)


class KepsForm(KepForm):
    """It says the same of each of several KEPs."""

    kep = KepsField(label="KEPs")

    def values_of_each(self) -> list[dict[str, Any]]:
        values = self.content_values()
        return [values | {"kep": number} for number in values["kep"]]


class WranglerForm(KepsForm):
    kind = "wrangler"
    action, noun = "Set the wrangler", "wrangler"
    edits = ("login",)
    reach = "This corrects every date. To hand over from now on, use “Set the wrangler”."

    login = forms.CharField(label="GitHub login")

    def check(self, said: entries.Wrangler) -> None:
        self.aiming(said)

    def follow_up(self) -> str:
        return self.doubt_about(self.cleaned_data["login"])


class NoteForm(KepsForm):
    kind = "note"
    action, noun = "Add a note", "note"
    edits = ("text",)

    text = TextField(label="Note")

    def check(self, said: entries.Note) -> None:
        self.aiming(said)


class StatusOverrideForm(KepsForm):
    kind = "status"
    action, noun = "Override the status", "status"
    edits = ("status", "reason")

    status = forms.ChoiceField(
        choices=[_UNCHOSEN, *choices_of(map(Status, _allowed(entries.StatusOverride, "status")))],
        help_text="The retro counts a dropped KEP as missed, and deferred by the SIG.",
        widget=_CLEARS_REASON,
    )
    reason = TextField()

    def narrow(self) -> bool:
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        possible = choices_of(possible_statuses(kep, release, self.scope)[::-1])
        return self.offer("status", [_UNCHOSEN, *possible]) and bool(possible)

    def check(self, said: entries.StatusOverride) -> None:
        if not (possible := possible_statuses(said.kep, said.release, self.scope)):
            raise _not_aimed(said)
        if said.status not in possible and possible == [Status.MOVED]:
            raise InputError(f"{said.release} is out. Correct the outcome in its retro instead.")
        if said.status not in possible:
            raise InputError(
                f"Its exception was rejected, so it cannot be {said.status}. "
                "If that decision has changed, enter the exception's new status."
            )


class LinkCorrectionForm(KepForm, ItemForm):
    kind = "link"
    action, noun = "Correct a link", "link"
    edits = ("item", "linked")

    item = RefField(label="Pull request")
    linked = forms.ChoiceField(
        label="Part of this KEP", choices=[(True, "Yes, link it"), (False, "No, unlink it")]
    )

    def check(self, said: entries.LinkCorrection) -> None:
        page = self.scope.but(kep=said.kep, folder=self.aiming(said).folder, release=said.release)
        pulls = row.pull_requests if (row := kep_report(page).readiness) else ()
        linked = next((x for x in pulls if Ref(x.repo, x.number) == said.ref), None)
        where = f"KEP-{said.kep} in {said.release}"
        if not said.linked:
            if not linked:
                raise InputError(f"{said.ref} is not linked to {where}.")
            return
        if linked and linked.implements:
            raise InputError(f"{said.ref} is linked to {where} already.")
        if not (item := self.held_item):
            raise _UnreadItemError(f"{said.ref} is not known. Check the number.")
        if not item.is_pull:
            raise InputError(f"{said.ref} is an issue. Only a pull request can be linked.")
        if item.is_cherry_pick:
            raise InputError(f"{said.ref} is a cherry-pick. Link the pull request that it repeats.")

    def refuse(self, error: InputError) -> None:
        """Ask for an item that is not known, which may be too new or have no SIG's label."""
        is_asked = isinstance(error, _UnreadItemError) and sources.ask_for(self.contents[0].ref)
        hope = " The next poll will look for it, so you can try again in a minute or two."
        self.add_error(None, f"{error}{hope if is_asked else ''}")

    def follow_up(self) -> str:
        """Give the title, since a mistyped number is often some other pull request."""
        [said], item = self.contents, self.held_item
        if not (said.linked and item):
            return ""
        cited = claimed_for(said.ref, self.as_of) - {said.kep}
        doubt = f" It also belongs to KEP-{min(cited)}: is the number right?" if cited else ""
        return f"Its title is “{item.snapshot.title}”.{doubt}"


class ExceptionEntryForm(KepForm):
    kind = "exception"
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

    def narrow(self) -> bool:
        _keep_to_cycle(self, "until")
        return True

    def what_holds(self) -> dict[str, Any]:
        """Open on the KEP's last request, whether it was entered here or by the release team."""
        kep, release = parse_number(self.given("kep")), Release.parse(self.given("release"))
        tries = attempts_of(keps([kep], self.as_of), self.scope, [release])
        requests = [request for each in tries for request in each.exceptions if request.freeze]
        if not requests:
            return {}
        last = max(reversed(requests), key=lambda each: each.status is Verdict.PENDING)
        entered = in_force(
            self.as_of, entries.ExceptionEntry, kep=kep, release=release, freeze=last.freeze
        )
        values = {
            name: getattr(last, name) for name in ("freeze", "status", "until", "requested_on")
        }
        return values | {"url": last.thread, "opened_on": entered[-1].id if entered else ""}

    def check(self, said: entries.ExceptionEntry) -> None:
        if said.release not in self.scope.releases.published:
            self.aiming(said)
        if said.requested_on and said.requested_on > self.as_of.date():
            raise InputError("The day on which it was asked for cannot be in the future.")
        if said.until:
            _check_in_cycle(said.until, schedule := self.scope.releases.schedule_of(said.release))
            freeze = schedule.get(said.freeze.phase)
            if freeze and end_of_day_anywhere(said.until) <= freeze.at:
                raise InputError(f"The freeze is on {format_day(freeze.date)}. Choose a later day.")


class PlanDecisionForm(KepForm):
    kind = "plan"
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
    reason = TextField(required=False, help_text="Declining needs one.")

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

    def check(self, said: entries.PlanDecision) -> None:
        if not is_plannable(said.release, self.scope):
            raise InputError(f"{said.release} is out, or too far ahead to be planned.")

    def check_wording(self, said: entries.PlanDecision) -> None:
        if said.decision == "declined" and not said.free_texts:
            raise InputError("Give a reason for declining it. Its authors will ask.")

    def follow_up(self) -> str:
        """Name the SIG, since a mistyped number is often another's KEP."""
        [said], now = self.contents, self.as_of
        owners = (sig for kep in self.owners.keps_by_number[said.kep] for sig in kep.owners_at(now))
        doubt = self.doubt_about(typed) if (typed := self.cleaned_data["approver"]) else ""
        return f"The KEP is sig/{next(owners, 'unknown')}’s. {doubt}"


class OutcomeCorrectionForm(KepForm):
    kind = "outcome"
    action, noun = "Correct the outcome", "outcome"
    edits = ("outcome", "reason")

    outcome = forms.ChoiceField(
        choices=[_UNCHOSEN, *choices_of(_allowed(entries.OutcomeCorrection, "outcome"))],
        widget=_CLEARS_REASON,
    )
    reason = TextField()

    def check(self, said: entries.OutcomeCorrection) -> None:
        if not attempts_of(self.owners.keps_by_number[said.kep], self.scope, [said.release]):
            raise _not_aimed(said)


class SoftFreezeForm(SigForm):
    kind = "soft_freeze"
    action, noun = "Set the soft freeze", "soft freeze"
    edits = ("day",)

    release = forms.CharField()
    day = DayField(label="Day, Anywhere on Earth")

    def narrow(self) -> bool:
        return _keep_to_cycle(self, "day")

    def check(self, said: entries.SoftFreeze) -> None:
        _check_in_cycle(said.day, schedule := self.scope.releases.schedule_of(said.release))
        code_freeze = schedule.get(Phase.CODE_FREEZE)
        if code_freeze and said.day > code_freeze.date:
            raise InputError(f"Choose a day up to code freeze, on {format_day(code_freeze.date)}.")


def _not_aimed(said: entries.AboutKep) -> InputError:
    return InputError(f"KEP-{said.kep} has not aimed at {said.release}.")


def _cycle_days(schedule: Schedule) -> tuple[date, date] | None:
    first, last = schedule.get(Phase.CYCLE_START), schedule.get(Phase.RELEASE)
    return (first.date, last.date) if first and last else None


def _keep_to_cycle(form: EntryForm, name: str) -> bool:
    if days := _cycle_days(form.scope.releases.schedule_of(Release.parse(form.given("release")))):
        form.fields[name].widget.attrs |= {"min": str(days[0]), "max": str(days[1])}
    return days is not None


def _check_in_cycle(day: date, schedule: Schedule) -> None:
    release = schedule.release
    if not (days := _cycle_days(schedule)):
        raise InputError(f"The schedule of {release} is not known, so no date can be set in it.")
    if not days[0] <= day <= days[1]:
        first, last = map(format_day, days)
        raise InputError(f"The cycle of {release} runs from {first} to {last}. Choose a day in it.")
