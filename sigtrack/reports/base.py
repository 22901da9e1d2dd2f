from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any

from django.conf import settings
from pydantic import Field

from sigtrack.reports.tables import Table

# The repository of a subproject, for headings and links. It is no key of the JSON.
Subproject = Annotated[str | None, Field(exclude=True)]


@dataclass(frozen=True, kw_only=True)
class Report:
    as_of: datetime
    invented: bool = field(default_factory=lambda: settings.SIGTRACK.demo)
    filter_notes: tuple[str, ...] = ()  # words of the filter that do nothing, or match nothing
    git_gaps: tuple[str, ...]  # the `source_gaps` of all that it rests on but GitHub's repositories

    @property
    def period(self) -> str:
        """Return the time that it is about, for the name of its file."""
        return f"{self.as_of:%Y-%m-%d}"

    @property
    def edition(self) -> str:
        """Return the year or the release that its title must name, if any."""
        return ""

    def tables(self) -> Sequence[Table[Any]]:
        """Return the lists that can be shown or exported alone."""
        return ()
