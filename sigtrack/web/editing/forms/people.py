"""With this form, people say how much reviewing they can take."""

from django import forms

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from sigtrack.domain.times import format_day
from sigtrack.web.editing.forms.base import EntryForm
from sigtrack.web.editing.forms.fields import DayField

_MOST_DAYS_AWAY = 366


class AvailabilityForm(EntryForm):
    kind = "availability"
    action, noun = "Set availability", "availability"
    edits = ("back_on", "most_reviews")

    login = forms.CharField()
    back_on = DayField(label="Away, and back on", required=False)
    most_reviews = forms.IntegerField(
        label="The most open reviews at once",
        required=False,
        min_value=0,
        max_value=entries.MOST_REVIEWS,
    )

    @property
    def subject(self) -> str:
        return self.given("login")

    def check(self, said: entries.Availability) -> None:
        if said.back_on is None and said.most_reviews is None and not self.given("opened_on"):
            raise InputError("Give the day on which you are back, or a number of reviews.")
        if said.back_on and "back_on" in self.changed_data:
            if said.back_on <= self.as_of.date():
                raise InputError("Choose a day after today, or leave it empty if you are here.")
            if (said.back_on - self.as_of.date()).days > _MOST_DAYS_AWAY:
                raise InputError(f"{format_day(said.back_on)} is over a year away. Check the date.")

    def follow_up(self) -> str:
        return self.doubt_about(self.given("login"))
