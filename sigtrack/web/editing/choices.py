"""What forms offer to choose from, and how they doubt a typed login."""

from collections.abc import Iterable
from datetime import date
from typing import get_args

from django import forms

from sigtrack import clock
from sigtrack.domain import entries
from sigtrack.domain.fields import parse_login
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import spelled
from sigtrack.reports.entries import checks
from sigtrack.reports.scope import Scope
from sigtrack.reports.search import is_seen
from sigtrack.web.editing.base import EntryForm

UNCHOSEN = ("", "Choose…")


def choices_of(values: Iterable[str | date]) -> list[tuple[str, str]]:
    return list(map(_choice, values))


def _choice(value: str | date) -> tuple[str, str]:
    return str(value), f"{value:%a} {format_day(value)}" if isinstance(value, date) else spelled(
        value
    )


def allowed(kind: type[entries.Content], name: str) -> tuple[str, ...]:
    return get_args(kind.model_fields[name].annotation)


def offer(form: EntryForm, name: str, choices: list[tuple[str, str]]) -> bool:
    """Show the field as a menu. An edit can always leave it as it is."""
    if form.edited and (held := form.initial.get(name)) and str(held) not in dict(choices):
        choices = [(str(held), f"{_choice(held)[1]} (as it is)"), *choices]
    if not form.fields[name].widget.is_hidden:
        form.fields[name].widget = forms.Select(form.fields[name].widget.attrs, choices)
    return bool(choices)


def offer_days(form: EntryForm, days: Iterable[date]) -> bool:
    return offer(form, "day", choices_of(days))


def keep_to_cycle(form: EntryForm, name: str, scope: Scope) -> bool:
    if days := checks.cycle_days(Release.parse(form.given("release")), scope):
        form.fields[name].widget.attrs |= {"min": str(days[0]), "max": str(days[1])}
    return days is not None


def doubt_about(typed: str) -> str:
    is_known = is_seen(login := parse_login(typed), clock.now())
    return "" if is_known else f"sigtrack has not seen the login {login}: is it spelt right?"
