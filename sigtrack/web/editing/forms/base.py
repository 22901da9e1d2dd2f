"""The forms of all entries share this base.

Django cleans the fields, and the kind's class validates their values. The form's `check` comes
later, once the sender is known to have the right, and to be neither repeating nor out of date.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, ClassVar, Self

import pydantic
from django import forms
from django.utils.functional import cached_property

from sigtrack import clock
from sigtrack.domain.entries import KINDS, Content, Entry
from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import parse_login
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref, parse_repo
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import parse_sig
from sigtrack.domain.times import format_day
from sigtrack.reports.entries.listing import holder
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import Scope, check_sig, resolve_scope
from sigtrack.reports.search import is_seen
from sigtrack.store.entries import in_force
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.web.editing.forms.fields import RefField, choice_of

FORMS: dict[str, type["EntryForm"]] = {}  # each form adds itself, under its `kind`


class EntryForm(forms.Form):
    kind: ClassVar[str]  # as in its class in `domain.entries`
    action: ClassVar[str]  # "Add a note"
    noun: ClassVar[str] = "entry"
    retracted: ClassVar[str] = "Undone"  # the word that confirms a retraction
    edits: ClassVar[tuple[str, ...]] = ()  # the fields that can be changed afterwards

    opened_on = forms.CharField(required=False, widget=forms.HiddenInput)  # the id of an entry

    contents: list[Any]  # once the form is valid; one for each thing that it is about

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            FORMS[cls.kind] = cls

    def __init__(
        self,
        scope: Scope,
        data: Mapping[str, Any] | None = None,
        *,
        fixed: Iterable[str] = (),
        initial: dict[str, Any] | None = None,
        edited: Entry[Content] | None = None,
    ) -> None:
        """The page supplies the `fixed` fields, and the person the others."""
        # No ids: a page has the same form in every row.
        super().__init__(data, initial=initial, auto_id=False)
        self._scope, self.as_of = scope, scope.as_of
        self.content_class, self.edited = KINDS[self.kind], edited
        if edited:
            self.initial = self.values_of(edited.content) | {"opened_on": edited.id}
            fixed = self.fields.keys() - self.edits
        for name in self.fields.keys() & fixed:
            self.fields[name].widget = forms.HiddenInput()
            self.fields[name].disabled = edited is not None
        for name in self.edits if edited or self.content_class.decides else ():
            self.fields[name].show_hidden_initial = not self.fields[name].widget.is_hidden

    @cached_property
    def scope(self) -> Scope:
        """Return the scope of the SIG, meeting and repository that the form names."""
        scope = self._scope.but(repo=parse_repo(x)) if (x := self.given("repo")) else self._scope
        if not (sig := self.given("sig")):
            return scope
        check_sig(name := parse_sig(sig))
        return scope.for_sig(name).for_meeting(self.given("meeting").strip())

    @cached_property
    def owners(self) -> EntryOwners:
        """Look up what a valid form is about, once for the permission and for the checks."""
        return EntryOwners(self.contents, self._scope)

    def given(self, name: str) -> str:
        return str(self[name].value() or "") if name in self.fields else ""

    # Showing the form

    @classmethod
    def opened(cls, scope: Scope, values: dict[str, Any], fixed: Iterable[str]) -> Self:
        """Return an empty form, or one that is filled in with the decision that holds now."""
        form = cls(scope, fixed=fixed, initial=values)
        if form.content_class.decides and form.visible_fields():
            with suppress(InputError, forms.ValidationError):  # it does not say what it is about
                held = form.what_holds()
                form.initial.update({name: held[name] for name in held.keys() - set(fixed)})
        return form

    def what_holds(self) -> dict[str, Any]:
        about = self.fields.keys() - {*self.content_class.decides, "opened_on"}
        for entry in reversed(in_force(self.as_of, self.content_class)):
            values = self.values_of(entry.content)
            if all(
                str(self.fields[x].prepare_value(values.get(x)) or "") == self.given(x)
                for x in about
            ):
                is_held = holder(entry.content, self.scope) is not None
                return values | {"opened_on": entry.id} if is_held else {}
        return {}

    def values_of(self, content: Content) -> dict[str, Any]:
        """Return a content's values by the names of the fields. It reverses `content_values`."""
        return dict(content)

    def over(self, newer: "EntryForm") -> Self:
        """Return this form with the values of a `newer` one in each field that was left alone."""
        data = dict(self.data.items())
        for name in (name for name in self.edits if self.fields[name].show_hidden_initial):
            value = "" if newer[name].value() is None else str(newer[name].value())
            data[self[name].html_initial_name] = value
            if name not in self.changed_data:
                data[name] = value
        fixed = [field.name for field in self.hidden_fields()]
        return type(self)(self._scope, data, fixed=fixed, edited=self.edited)

    def offer_what_is_possible(self) -> bool:
        try:
            return self.narrow()
        except (InputError, forms.ValidationError):  # it does not say what it is about
            return True

    def narrow(self) -> bool:
        """Cut the choices down to what `check` allows, and tell whether any is left."""
        return True

    def offer(self, name: str, choices: list[tuple[str, str]]) -> bool:
        """Show the field as a menu. An edit can always leave it as it is."""
        if self.edited and (held := self.initial.get(name)) and str(held) not in dict(choices):
            choices = [(str(held), f"{choice_of(held)[1]} (as it is)"), *choices]
        if not self.fields[name].widget.is_hidden:
            self.fields[name].widget = forms.Select(self.fields[name].widget.attrs, choices)
        return bool(choices)

    @property
    def subject(self) -> str:
        """Say in a few words what the entry is about."""
        return ""

    @property
    def title(self) -> str:
        if not self.edited:
            return self.action
        return f"{'Erase' if self.edited.retracted_at else 'Edit'} the {self.noun}"

    @property
    def reach(self) -> str:
        """Say from when an edit counts."""
        edits = {field.name for field in self.visible_fields()}
        corrects = edits.intersection(self.content_class.corrects)
        said = ["A correction shows on every date, marked as edited."] if corrects else []
        return " ".join(said + ["A changed decision counts from now."] * bool(edits - corrects))

    @property
    def answers(self) -> list[tuple[str, str]]:
        """Return the label and the value of each field that is filled in."""
        filled = (field for field in self.visible_fields() if field.value() not in (None, ""))
        return [(str(field.label), _in_words(field)) for field in filled]

    # Reading what was sent

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.contents = list(map(self.content_class.model_validate, self.values_of_each()))
        except InputError as error:
            self.add_error(None, str(error))
        except pydantic.ValidationError as error:
            for fault in error.errors():
                field = next((name for name in self.fields if (name,) == fault["loc"][:1]), None)
                cause = fault.get("ctx", {}).get("error")
                self.add_error(field, str(cause) if isinstance(cause, InputError) else fault["msg"])

    def content_values(self) -> dict[str, Any]:
        """Override this where the form's fields are not the content's."""
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}

    def values_of_each(self) -> list[dict[str, Any]]:
        return [self.content_values()]

    def replacing(self, held: Entry[Content] | None, content: Content) -> Content:
        """Keep what holds in each field that was left blank, unless the form showed it."""
        if held is None or held.id == self.cleaned_data["opened_on"]:
            return content
        blank = (name for name, value in content if value is None and name in self.edits)
        return content.model_copy(update={name: getattr(held.content, name) for name in blank})

    def corrects(
        self, held: Sequence[Entry[Content] | None], contents: Sequence[Content]
    ) -> Entry[Content] | None:
        """Return the entry that the form opened on, if nothing but its words were changed."""
        entry = held[0] if len(held) == 1 else None
        if entry is None or entry.id != self.cleaned_data["opened_on"] or entry.content.logins:
            return None
        return None if contents[0].differs_in_substance(entry.content) else entry

    # Saving. Each check raises InputError, and says why.

    def check(self, said: Any) -> None:
        """Refuse a new entry or a change of mind that would have no effect now, or do harm."""
        raise NotImplementedError

    def check_wording(self, said: Any) -> None:
        """Refuse words that no entry may have, even in a correction to an old one."""

    @staticmethod
    def check_change(before: Entry[Any], after: Entry[Any], scope: Scope) -> None:
        """Refuse to retract an entry, to put it back, or to change more than its words."""

    def refuse(self, error: InputError) -> None:
        self.add_error(None, str(error))

    def follow_up(self) -> str:
        """Do whatever follows a save, and return what else the person should be told."""
        return ""

    def doubt_about(self, typed: str) -> str:
        is_known = is_seen(login := parse_login(typed), self.as_of)
        return "" if is_known else f"sigtrack has not seen the login {login}: is it spelt right?"

    def knows(self, release: Release) -> bool:
        running = self.scope.releases.running
        return bool(running and release <= running) or release in self.scope.releases.published


class SigForm(EntryForm):
    sig = forms.CharField(label="SIG")

    @property
    def subject(self) -> str:
        return f"sig/{sig}" if (sig := self["sig"].value()) else ""


class ItemForm(EntryForm):
    item = RefField(label="Pull request or issue")

    @property
    def subject(self) -> str:
        return self.given("item")

    @cached_property
    def held_item(self) -> ItemAsOf | None:
        ref = self.fields["item"].clean(self.given("item"))
        return items_as_of([ref], self.as_of).get(ref)

    def values_of(self, content: Content) -> dict[str, Any]:
        values = super().values_of(content)
        return values | {"item": str(Ref(values["repo"], values["number"]))}

    def content_values(self) -> dict[str, Any]:
        values = super().content_values()
        item = values.pop("item")
        return values | {"repo": item.repo, "number": item.number}


def scope_now() -> Scope:
    return resolve_scope(None, {}, clock.now())


def form_class_of(entry: Entry[Any]) -> type[EntryForm]:
    return FORMS[entry.content.kind]


def _in_words(field: forms.BoundField) -> str:
    if isinstance(value := field.value(), date):
        return format_day(value)
    return str(dict(getattr(field.field, "choices", ())).get(value, value))
