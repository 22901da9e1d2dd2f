"""Gather what is wrong with one file."""

from typing import TypeVar

from sigtrack.domain.errors import Finding
from sigtrack.sources.formats._values import storable
from sigtrack.sources.formats.parsed import Parsed

MAX_FINDINGS = 50
_MAX_QUOTED = 60

T = TypeVar("T")


class Findings:
    def __init__(self) -> None:
        self._found: set[Finding] = set()

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, message: str, line: int | None = None) -> None:
        self._found.add(Finding(storable(message), line))

    def attach_to(self, value: T | None) -> Parsed[T]:
        ordered = sorted(self._found, key=lambda finding: (finding.line or 0, finding.message))
        if left_out := len(ordered[MAX_FINDINGS:]):
            ordered[MAX_FINDINGS:] = [Finding(f"And {left_out} more.")]
        return Parsed(value, tuple(ordered))


def quoted(text: str) -> str:
    """Return a value from the file, short enough to stand in a finding."""
    return f'"{text}"' if len(text) <= _MAX_QUOTED else f'"{text[:_MAX_QUOTED]}…"'


def too_long(limit: int, unit: str = "characters") -> str:
    return f"The file was not read: it has more than {limit:,} {unit}."
