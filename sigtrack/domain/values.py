"""For the small immutable classes of which a page makes thousands."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def value(cls: type[T]) -> type[T]:
    """A dataclass that mypy holds frozen. One that Python does takes ten times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
