"""Validate a JSON object as one of the domain's dataclasses.

The checks are not on those classes, because the store reads them too, and trusts its own rows.
"""

from dataclasses import MISSING, fields
from datetime import datetime
from enum import Enum
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    FailFast,
    Field,
    create_model,
    model_validator,
)

from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import Number
from sigtrack.domain.times import parse_instant

MAX_NAME_LENGTH = 255  # names are indexed, and PostgreSQL's index entries end at 2,704 bytes


def keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def instant(value: Any) -> datetime:
    if not isinstance(value, str):
        raise InputError("must be a time like 2021-07-09T01:00:00Z")
    return parse_instant(value)


Instant = Annotated[datetime, BeforeValidator(instant)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(str.strip)]


class Line(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _read_null_as_absent(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            raise InputError("must be an object")
        return {key: value for key, value in record.items() if value is not None}


def checked(kind: type, /, **narrowed: Any) -> Any:
    """Return a type that validates to the dataclass, with the narrowed types for some fields.

    A field that has a default, may be None or is a list can be left out.
    """
    hints = get_type_hints(kind)
    keys: dict[str, Any] = {}
    for field in fields(kind):
        hint, default = hints[field.name], field.default
        if NoneType in get_args(hint):
            hint, default = get_args(hint)[0], None
        elif get_origin(hint) is tuple:
            default = ()
        hint = narrowed.pop(field.name, None) or _usual(hint)
        keys[field.name] = hint if default is MISSING else (hint, default)
    assert not narrowed, f"{kind.__name__} lacks {list(narrowed)}"
    line = create_model(kind.__name__, __base__=Line, **keys)
    return Annotated[line, AfterValidator(lambda read: kind(**vars(read)))]


def list_of(element: Any, *checks: Any) -> Any:
    """Return a list type that fails at its first fault, since all of them could take gigabytes."""
    return Annotated[tuple[element, ...], FailFast(), *checks]


def matching(pattern: str) -> Any:
    return Annotated[str, Field(pattern=pattern)]


def _usual(hint: Any) -> Any:
    if get_origin(hint) is tuple:
        return list_of(_usual(get_args(hint)[0]))
    if isinstance(hint, type) and issubclass(hint, Enum):
        return Annotated[hint, BeforeValidator(keyword)]
    return {datetime: Instant, int: Number}.get(hint, hint)
