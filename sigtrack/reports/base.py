from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from django.conf import settings

from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, source_gaps
from sigtrack.reports.tables import Table
from sigtrack.store.files.kinds import COMMUNITY, RELEASE, WEBSITE

WITHOUT_KEPS = (RELEASE.name, COMMUNITY.name)
WITH_THE_WEBSITE = (*NEEDED_EVERY_WEEK, WEBSITE.name)


@dataclass(frozen=True, kw_only=True)
class Report:
    # The sources that it rests on, by name, apart from GitHub's repositories; see `Coverage`.
    reads: ClassVar[tuple[str, ...]] = NEEDED_EVERY_WEEK

    as_of: datetime
    invented: bool = field(default_factory=lambda: settings.SIGTRACK.demo)
    filter_notes: tuple[str, ...] = ()  # words of the filter that do nothing, or match nothing
    git_gaps: tuple[str, ...] = field(init=False, default=())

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "git_gaps", source_gaps(self.reads, self.as_of))
