from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Evidence:
    """A fact that a verdict rests on, and where to see it."""

    text: str
    url: str | None = None
    at: datetime | None = None
