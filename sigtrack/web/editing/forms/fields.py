"""Several kinds of entry share these form fields and choices."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms
from django.conf import settings

from sigtrack.domain.fields import MAX_TEXT_LENGTH
from sigtrack.domain.items import REPO_NAME, Ref
from sigtrack.domain.meeting.topics import ITEM_URL, split_links
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import spelled
from sigtrack.store.repos import held

MOST_KEPS = 200

_SHORT_REF = re.compile(r"(?:([\w./-]*)#)?([1-9][0-9]{0,8})", re.ASCII)


def choices_of(values: Iterable[str | date]) -> list[tuple[str, str]]:
    return list(map(choice_of, values))


def choice_of(value: str | date) -> tuple[str, str]:
    label = f"{value:%a} {format_day(value)}" if isinstance(value, date) else spelled(value)
    return str(value), label


class TextField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_TEXT_LENGTH, **options)

    def to_python(self, value: Any) -> str:
        # A browser counts a line break as one character and sends it as two.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]  # 03/04/2021 is two different days
    default_error_messages = {"invalid": "Write a date like 2021-07-09."}


class KepsField(forms.Field):
    widget = forms.TextInput(attrs={"placeholder": "2712, 3386"})

    def to_python(self, value: Any) -> list[int]:
        numbers = re.sub(r"(?i)kep-?|[#,;]", " ", str(value or "")).split()
        if len(numbers) > MOST_KEPS:
            raise forms.ValidationError(f"Change at most {MOST_KEPS} KEPs at once.")
        if not all(re.fullmatch(r"[0-9]{1,20}", number) for number in numbers):
            raise forms.ValidationError("Write the KEPs’ numbers, like 2712, 3386.")
        return list(dict.fromkeys(map(int, numbers)))


class RefField(forms.Field):
    """It reads an item's number, `owner/name#N`, `name#N` as pages show it, or its URL."""

    widget = forms.TextInput(attrs={"placeholder": "123, owner/name#123 or a URL"})

    def prepare_value(self, value: Any) -> Any:
        return f"{value.repo}#{value.number}" if hasattr(value, "repo") else value

    def to_python(self, value: Any) -> Ref | None:
        if not (text := (value or "").strip()):
            return None
        found = ITEM_URL.fullmatch(text) or _SHORT_REF.fullmatch(text)
        if found and (repo := _full_name((found[1] or "").lower())):
            return Ref(repo, int(found[2]))
        raise forms.ValidationError("Write a number, owner/name#123, or the address on GitHub.")


class LinkField(forms.CharField):
    """It writes out each item's short name, since what that means can change."""

    widget = forms.TextInput(attrs={"placeholder": "KEP-123, #123, or addresses"})

    def to_python(self, value: Any) -> str:
        return " ".join(map(_written_out, split_links(super().to_python(value) or "")))


def _written_out(link: str) -> str:
    """A bare #123 is left for the form, which knows the SIG."""
    if not (found := _SHORT_REF.fullmatch(link)):
        return link
    if found[1] is None:
        raise forms.ValidationError(f"Write KEP-{link} for the KEP, or #{link} for the item.")
    repo = found[1] and _full_name(found[1].lower())
    return f"{repo}#{found[2]}" if repo else link


def _full_name(name: str) -> str | None:
    config = settings.SIGTRACK
    if REPO_NAME.fullmatch(name):
        return name
    if not name:
        return next(iter(config.repos), None)
    return next(
        (repo for repo in (*config.polled_repos, *sorted(held())) if repo.endswith(f"/{name}")),
        None,
    )
