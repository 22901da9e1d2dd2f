from datetime import datetime

from sigtrack.domain.values import value


@value
class Evidence:
    """A fact that a verdict rests on, and where to see it."""

    text: str
    url: str | None = None
    at: datetime | None = None
