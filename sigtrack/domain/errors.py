"""An error refuses bad input, and a finding only remarks on it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

# Pydantic's own words for these name Python's types, which the person's file does not have.
_PLAINER = {
    "tuple_type": 'must be a list, like ["a", "b"]',
    "model_type": "must be a table of keys",
    "string_too_short": "must not be empty",
}

E = TypeVar("E", bound=StrEnum)


class InputError(ValueError):
    """Something a person typed or wrote cannot be used. The message is fit to show them."""


class NotFoundError(InputError):
    """What was asked for is well formed, but we hold nothing by that name."""


def parse_choice(choices: type[E], text: str) -> E:
    try:
        return choices(text.strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        what = choices.__name__.lower()
        raise InputError(f"{text[:40]!r} is no {what}. Choose from {', '.join(choices)}.") from None


def describe_invalid(error: ValidationError) -> str:
    """Name the first few bad fields on one line, without pydantic's echo of their values."""
    return "; ".join(map(_describe, error.errors()[:3]))


def _describe(fault: ErrorDetails) -> str:
    message = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    field = ".".join(map(str, fault["loc"]))
    return f"{field}: {message}" if field else message


@dataclass(frozen=True, slots=True)
class Finding:
    """A finding tells a file's owner what is wrong in it, and what to mend."""

    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message
