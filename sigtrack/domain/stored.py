from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class StoredReport:
    """A meeting's report as it was written out then, whatever has changed since."""

    sig: str
    meeting_at: datetime
    stored_at: datetime
    files: dict[str, bytes]  # by format
