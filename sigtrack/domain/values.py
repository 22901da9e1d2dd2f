"""For the small immutable classes of which a page makes thousands."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from operator import attrgetter
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def value(cls: type[T]) -> type[T]:
    """A dataclass that mypy holds frozen. One that Python does takes ten times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(cls)


def altered(original: T, **changes: object) -> T:
    """As `dataclasses.replace`, without going through the fields one by one."""
    kind: type = type(original)
    copy: T = kind(*_field_reader(kind)(original))
    for name, changed in changes.items():
        setattr(copy, name, changed)
    return copy


@cache
def _field_reader(kind: type) -> Callable[[object], tuple[object, ...]]:
    return attrgetter(*(field.name for field in fields(kind)))
