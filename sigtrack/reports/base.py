from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from django.conf import settings

from sigtrack.reports.coverage import GIT_SOURCES, git_gaps
from sigtrack.reports.tables import Table
from sigtrack.store.sources import ENHANCEMENTS

WITHOUT_KEPS = tuple(name for name in GIT_SOURCES if name != ENHANCEMENTS)


@dataclass(frozen=True, kw_only=True)
class Report:
    # The git sources that it rests on. A new report counts as reading all until it says otherwise.
    reads: ClassVar[tuple[str, ...]] = tuple(GIT_SOURCES)

    as_of: datetime
    invented: bool = field(default_factory=lambda: settings.SIGTRACK.demo)
    filter_notes: tuple[str, ...] = ()  # words of the filter that do nothing, or match nothing
    git_gaps: tuple[str, ...] = field(init=False, default=())

    def tables(self) -> Sequence[Table[Any]]:
        """The lists that can be shown or exported alone."""
        return ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "git_gaps", git_gaps(self.reads, self.as_of))
