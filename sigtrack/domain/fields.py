"""Pydantic validates entries, settings and archives by these types."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import MAX_NUMBER, parse_repo
from sigtrack.domain.sigs import parse_sig
from sigtrack.domain.times import YEARS
from sigtrack.domain.urls import is_http_url

MAX_TEXT_LENGTH = 2000
MAX_NAME_LENGTH = 100
LOGIN = re.compile(r"[\w-]{1,39}(?:\[bot\])?", re.ASCII)


def parse_login(text: str) -> str:
    if not LOGIN.fullmatch(login := text.strip().removeprefix("@")):
        raise InputError(f"{text[:40]!r} is not a GitHub login.")
    return login


def _in_range(day: date) -> date:
    if day.year not in YEARS:
        raise InputError(f"{day} is outside the years {YEARS[0]} to {YEARS[-1]}.")
    return day


def _web_address(url: str) -> str:
    if not is_http_url(url):
        raise InputError("Write a web address that begins with https://.")
    return url


Login = Annotated[str, AfterValidator(parse_login)]
SigName = Annotated[str, AfterValidator(parse_sig)]
Repo = Annotated[str, AfterValidator(parse_repo)]
Number = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
Day = Annotated[date, AfterValidator(_in_range)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT_LENGTH)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
WebAddress = Annotated[Text, AfterValidator(_web_address)]
