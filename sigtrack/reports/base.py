from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings


@dataclass(frozen=True, kw_only=True)
class Report:
    as_of: datetime
    invented: bool = field(default_factory=lambda: settings.SIGTRACK.demo)
    filter_notes: tuple[str, ...] = ()  # words of the filter that do nothing, or match nothing
