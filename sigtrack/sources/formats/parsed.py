from dataclasses import dataclass
from typing import Generic, TypeVar

from sigtrack.domain.errors import Finding

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Parsed(Generic[T_co]):
    """This holds what could be read from a file, if anything, and what was wrong with it."""

    value: T_co | None
    findings: tuple[Finding, ...] = ()
