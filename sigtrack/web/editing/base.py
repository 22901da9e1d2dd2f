"""What the forms of all entries share. A form reads the text, and its content class judges it."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, ClassVar

import pydantic
from django import forms

from sigtrack import clock
from sigtrack.domain.entries import Content
from sigtrack.domain.errors import InputError
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.times import format_day
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.web.editing.fields import KepsField, RefField


class EntryForm(forms.Form):
    content_class: ClassVar[type[Content]]
    action: ClassVar[str]  # "Add a note"
    done: ClassVar[str]  # "Note added."; it may name fields, as in "Moved {item}."

    contents: list[Content]  # once the form is valid; one for each thing that it is about

    def __init__(
        self,
        data: Mapping[str, Any] | None = None,
        *,
        fixed: Iterable[str] = (),
        initial: dict[str, Any] | None = None,
    ) -> None:
        """The page supplies the `fixed` fields, and the person the others."""
        # No ids: a page has the same form in every row.
        super().__init__(data, initial=initial, auto_id=False)
        for name in self.fields.keys() & fixed:
            self.fields[name].widget = forms.HiddenInput()

    @classmethod
    def kind(cls) -> str:
        return str(cls.content_class.model_fields["kind"].default)

    @property
    def subject(self) -> str:
        """What the entry is about, in a few words."""
        return ""

    @property
    def confirmation(self) -> str:
        days = {k: format_day(v) for k, v in self.cleaned_data.items() if isinstance(v, date)}
        return self.done.format_map(self.cleaned_data | days)

    def offer_what_is_possible(self) -> bool:
        """Narrow the choices to what `reports.entries.checks` allows. False if nothing is."""
        try:
            return self.narrow(self.scope())
        except (InputError, forms.ValidationError):  # it does not say what it is about
            return True

    def scope(self) -> Scope:
        options = {"meeting": self.given("meeting")}
        return resolve_scope(self.given("sig") or None, options, clock.now())

    def narrow(self, scope: Scope) -> bool:
        return True

    def given(self, name: str) -> str:
        return str(self[name].value() or "") if name in self.fields else ""

    def content_values(self) -> dict[str, Any]:
        """Override this where the form's fields are not the content's."""
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}

    def values_of_each(self) -> list[dict[str, Any]]:
        return [self.content_values()]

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


class KepForm(EntryForm):
    kep = forms.IntegerField(label="KEP")
    release = forms.CharField()

    @property
    def subject(self) -> str:
        kep, release = self["kep"].value(), self["release"].value()
        return f"KEP-{kep} in {release}" if kep and release else ""


class KepsForm(EntryForm):
    """It says the same of each of several KEPs."""

    kep = KepsField(label="KEPs")
    release = forms.CharField()

    @property
    def subject(self) -> str:
        kep, release = self.given("kep"), self.given("release")
        return f"KEP-{kep} in {release}" if kep.isdigit() and release else ""

    @property
    def confirmation(self) -> str:
        done = super().confirmation
        return f"{done[:-1]} for {len(self.contents)} KEPs." if self.contents[1:] else done

    def values_of_each(self) -> list[dict[str, Any]]:
        values = self.content_values()
        return [values | {"kep": number} for number in values["kep"]]


class SigForm(EntryForm):
    sig = forms.CharField(label="SIG")

    @property
    def subject(self) -> str:
        return f"sig/{sig}" if (sig := self["sig"].value()) else ""


class MeetingForm(SigForm):
    meeting = forms.CharField(required=False, widget=forms.HiddenInput)


class ItemForm(EntryForm):
    item = RefField(label="Pull request or issue")

    @property
    def subject(self) -> str:
        return self.given("item")

    def held_item(self) -> ItemAsOf | None:
        ref = self.fields["item"].clean(self.given("item"))
        return items_as_of([ref], clock.now()).get(ref)

    def content_values(self) -> dict[str, Any]:
        values = super().content_values()
        item = values.pop("item")
        return values | {"repo": item.repo, "number": item.number}
